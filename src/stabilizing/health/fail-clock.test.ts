import { describe, expect, test } from "vitest";
import { NOW } from "../../../test/unit/fixtures.ts";
import { custom, deployment, Scene, SECRET } from "../../../test/unit/health.ts";
import { NO_PROBE, STATES } from "../../../test/unit/pods.ts";

const { absent, crashed, noSecret, rateLimited, ready, refused, restarted, starting } = STATES;
const FAIL_AFTER = "config-sync-stabilizer/fail-after";

const web = (pods, context = {}, options = {}) =>
  new Scene(context).apply("web", deployment("InProgress", options)).pods("web", pods);

describe("a workload is Failed after 60 s", () => {
  test.for([
    ["a crash loop", [crashed()], 60],
    ["an absent image", [absent()], 60],
    ["a missing Secret", [noSecret(), noSecret()], 60],
    ["one crash", [crashed(0)], Infinity],
    ["a crash loop that is running", [restarted()], Infinity],
    ["one crash loop that is down and one that is running", [crashed(), restarted()], Infinity],
    ["a rate-limited pull", [rateLimited()], Infinity],
    ["a stuck Pod and one that is starting", [crashed(), starting()], Infinity],
    ["a stuck Pod and one that is up", [crashed(), ready()], Infinity],
    ["no Pod", [], Infinity],
  ] as const)("with %s", ([, pods, seconds]) => {
    expect(web(pods).secondsUntil("web", "Failed")).toBe(seconds);
  });

  test("with its cause, also in the condition for its group", () => {
    const scene = web([absent()]).pass(60);
    const message = "no Pod has been up for 1m; pod web-0 ImagePullBackOff: app:2 not found";
    expect(scene.resultOf("web").conditions).toEqual([
      { type: "Stalled", status: "True", reason: "ImagePullBackOff", message },
    ]);
    expect(scene.member("web").amendment.cause).toMatchObject({
      reason: "ImagePullBackOff",
      object: { name: "web-0" },
    });
  });

  test("only once its Pods and the workload itself have been read again", () => {
    const scene = Object.assign(web([absent()]), { answersReads: false });
    expect(scene.pass(90).statusOf("web")).toBe("InProgress?");
    scene.member("web").readSeq = Infinity;
    expect(scene.pods("web", [absent()]).statusOf("web")).toBe("InProgress?");
    Object.assign(scene.member("web"), { readSeq: 0, pods: { ...scene.member("web").pods, readAt: scene.now } });
    expect(scene.pods("web", [absent()]).statusOf("web")).toBe("InProgress?");
    expect(Object.assign(scene, { answersReads: true }).pass(0).statusOf("web")).toBe("Failed");
  });

  test("from when the last Pod that was up went down, after a rollout too", () => {
    const scene = web([crashed(), ready()], { succeeded: true, appliedOnce: true }).pass(500);
    expect(scene.pods("web", [crashed(), crashed()]).secondsUntil("web", "Failed")).toBe(60);
  });

  test("through restarts, at the first moment after that when it is down", () => {
    const scene = web([crashed()])
      .pass(50)
      .pods("web", [ready(2)])
      .pass(20);
    expect(scene.statusOf("web")).toBe("InProgress");
    expect(scene.pods("web", [crashed(2)]).statusOf("web")).toBe("Failed");
  });

  test("of its present revision", () => {
    const scene = web([absent()])
      .pass(50)
      .set("web", deployment("InProgress", { image: "app:3" }));
    expect(scene.pods("web", [absent()]).secondsUntil("web", "Failed")).toBe(60);
  });
});

describe("a Failed workload", () => {
  test("stays so while a crash loop is ready for a moment, and recovers once a Pod is up", () => {
    const scene = web([crashed()], { succeeded: true })
      .pass(60)
      .pods("web", [ready(2)])
      .set("web", deployment("Current"));
    expect(scene.statusOf("web")).toBe("Failed");
    expect(scene.secondsUntil("web", "Current")).toBe(60);
  });

  test("does not recover on a watch alone", () => {
    const scene = web([crashed()])
      .pass(60)
      .pods("web", [ready(2)])
      .set("web", deployment("Current"));
    expect(Object.assign(scene, { answersReads: false }).pass(100).statusOf("web")).toBe("Failed");
  });

  test.for([
    ["ready", [starting()], "InProgress"],
    ["unavailable", [], "Failed"],
    ["forbidden", [], "InProgress"],
  ] as const)("whose Pods are %s and %j is %s", ([state, pods, status]) => {
    expect(
      web([noSecret()])
        .pass(60)
        .pods("web", [...pods], {}, state)
        .statusOf("web"),
    ).toBe(status);
  });

  test("stays so when a hold begins, and not when early failure is turned off", () => {
    const scene = web([crashed()]).pass(60).apply("db", custom("InProgress"));
    expect(scene.statusOf("web")).toBe("Failed");
    expect(scene.update({ failAfter: 0 }).statusOf("web")).toBe("InProgress");
  });
});

describe("the length of the clock", () => {
  test.for([
    [{ failAfter: 5000 }, undefined, 5],
    [{ failAfter: 0 }, undefined, Infinity],
    [{ failAfter: 0 }, "2m", 120],
    [{}, "0", Infinity],
    [{}, "soon", 60],
    [{ kstatusOnly: true }, "1s", Infinity],
  ] as const)("with %j and the annotation %s", ([context, text, seconds]) => {
    const annotations = text ? { [FAIL_AFTER]: text } : {};
    expect(web([absent()], context, { annotations }).secondsUntil("web", "Failed")).toBe(seconds);
  });

  test("is reported when it is no duration, until it is corrected", () => {
    const scene = web([], {}, { annotations: { [FAIL_AFTER]: "soon" } });
    expect(scene.health.annotationError).toBe(
      `on Deployment shop/web, ${FAIL_AFTER} "soon" is not a duration; using 1m`,
    );
    expect(scene.set("web", deployment("Current")).health.annotationError).toBeUndefined();
  });
});

describe("the clock waits", () => {
  test.for([
    ["a custom resource", custom("InProgress"), Infinity],
    ["a workload", deployment("InProgress"), Infinity],
    ["a claim", { apiVersion: "v1", kind: "PersistentVolumeClaim", spec: {}, status: { phase: "Pending" } }, Infinity],
    ["a custom resource that has failed", custom("Failed"), 60],
    ["a Service", { apiVersion: "v1", kind: "Service", spec: { type: "LoadBalancer" }, status: {} }, 60],
    ["a certificate", custom("InProgress", "example.com/v1 Certificate"), 60],
    ["a route", custom("InProgress", "example.com/v1 HTTPRoute"), 60],
  ] as const)("or not, for %s", ([, object, seconds]) => {
    expect(web([noSecret()]).apply("other", object).secondsUntil("web", "Failed")).toBe(seconds);
  });

  test("for nothing if the image is absent", () => {
    expect(web([absent()]).pass(30).apply("db", custom("InProgress")).secondsUntil("web", "Failed")).toBe(30);
  });

  test("for another workload only until that is stuck too", () => {
    const scene = web([crashed()]).apply("db", deployment("InProgress")).pods("db", [starting()]).pass(100);
    expect(scene.pods("db", [crashed()]).secondsUntil("web", "Failed")).toBe(60);
  });

  test.for([
    ["left as it was", {}, 60],
    ["changed", { image: "app:3" }, Infinity],
  ] as const)("or not, for a workload that this commit %s", ([, change, seconds]) => {
    const scene = new Scene()
      .apply("db", deployment("InProgress"))
      .pass(100)
      .commit("two")
      .apply("db", deployment("InProgress", change));
    scene.pods("db", [starting()]).apply("web", deployment("InProgress")).pods("web", [noSecret()]);
    expect(scene.secondsUntil("web", "Failed")).toBe(seconds);
  });

  test.for([
    [NOW - 5000, 60],
    [NOW, Infinity],
  ])("or not, for a workload that we first saw after the apply, by its Pod's age (%#)", ([createdAt, seconds]) => {
    const scene = new Scene({ sawStart: false }).find("db", deployment("InProgress"), NOW, {
      createdAt: 0,
      generation: 4,
    });
    scene.pods("db", [starting()], { createdAt }).apply("web", deployment("InProgress")).pods("web", [noSecret()]);
    expect(scene.secondsUntil("web", "Failed")).toBe(seconds);
  });

  test("until a crash loop has failed again since its database came up", () => {
    const scene = web([crashed()]).apply("db", deployment("InProgress")).pods("db", [starting()]).pass(100);
    scene.pods("db", [ready()], {}, "behind").set("db", deployment("Current")).pods("db", [ready()]);
    expect(scene.pass(200).statusOf("web")).toBe("InProgress");
    expect(
      scene
        .pods("web", [restarted()])
        .pass(2)
        .pods("web", [crashed(2)])
        .statusOf("web"),
    ).toBe("Failed");
  });

  test("for one more back-off, if a late watch brings a crash from before its database came up", () => {
    const scene = web([crashed()]).apply("db", custom("InProgress")).pass(80).set("db", custom("Current")).pass(20);
    expect(scene.pods("web", [crashed(2, NOW + 78_000)]).secondsUntil("web", "Failed")).toBe(95);
  });

  test("not for a workload that was last written before the sync's spec changed", () => {
    const scene = new Scene({ sawStart: false, sameCommit: true, specChangedAt: NOW - 5000 });
    scene
      .find("db", custom("InProgress"), NOW - 9000)
      .apply("web", deployment("InProgress"))
      .pods("web", [noSecret()]);
    expect(scene.secondsUntil("web", "Failed")).toBe(60);
  });

  test("for an object with no token whose watch was ahead of the sync's", () => {
    const scene = new Scene().apply("db", custom("InProgress"), "").apply("web", deployment("InProgress"), "").pass(5);
    for (const { item } of scene.members) item.actuation = "Succeeded";
    scene.commit("two", { applyBeganAt: NOW, actuations: "ours", applying: false }).pods("web", [noSecret()]);
    expect(scene.secondsUntil("web", "Failed")).toBe(Infinity);
  });

  test.for([
    ["while the apply runs", true, NOW - 5000, Infinity],
    ["if it was written since the apply began", false, NOW, Infinity],
    ["but not once an apply has stopped without it", false, NOW - 5000, 60],
  ] as const)("for a new object with no token and no actuation, %s", ([, applying, appliedAt, seconds]) => {
    const scene = new Scene({ applying }).apply("db", custom("InProgress"), "", appliedAt);
    scene.apply("web", deployment("InProgress")).pods("web", [noSecret()]);
    expect(scene.secondsUntil("web", "Failed")).toBe(seconds);
  });

  test("for one more back-off, if a crash loop was started again just as its database came up", () => {
    const scene = web([crashed()]).apply("db", custom("InProgress")).pass(80).set("db", custom("Current")).pass(1);
    expect(
      scene
        .pods("web", [restarted()])
        .pods("web", [crashed(2)])
        .secondsUntil("web", "Failed"),
    ).toBe(114);
  });

  test.for([
    [100, 125],
    [1000, 305],
  ])("for a refused pull's next attempt, after a hold of %d s", ([held, seconds]) => {
    const scene = web([refused()]).apply("account", custom("InProgress")).pass(held).set("account", custom("Current"));
    expect(scene.secondsUntil("web", "Failed")).toBe(seconds);
  });

  test("no longer for an object that has left the inventory", () => {
    const scene = web([noSecret()]).apply("db", custom("InProgress")).pass(100);
    scene.member("db").item = { ...scene.member("db").item, strategy: "Delete" };
    expect(scene.list("other", SECRET).secondsUntil("web", "Failed")).toBe(60);
  });

  test("from each arrival, but not for one that a retry repeats", () => {
    const scene = web([noSecret()], { failAfter: 30_000 }).list("a", SECRET).pass(15).apply("a", SECRET).pass(15);
    scene.update({ tokensProve: false }).update({ tokensProve: true });
    expect(scene.secondsUntil("web", "Failed")).toBe(15);
  });

  test.for([
    ["another object", "other", true, 20],
    ["the missing Secret", "token", true, Infinity],
    ["the missing Secret, after the apply has stopped", "token", false, 5],
  ] as const)("for %s that has yet to arrive", ([, name, applying, seconds]) => {
    const scene = web([noSecret()], { failAfter: 5000, applying }).list(name, SECRET);
    expect(scene.secondsUntil("web", "Failed")).toBe(seconds);
  });

  test("for an object that has not been read", () => {
    const scene = web([noSecret()]).list("db", custom("Current"));
    scene.member("db").ownStatus = undefined;
    expect(scene.update({ applying: false }).secondsUntil("web", "Failed")).toBe(Infinity);
  });
});

describe("a workload that was stuck before we started", () => {
  const LONG_AGO = NOW - 600_000;
  const found = (context, verdict = "InProgress") =>
    new Scene({ sawStart: false, ...context }).find("web", deployment(verdict), LONG_AGO);

  test.for([
    ["starts its clock over", {}, 60],
    ["is dated by its Pods for a single look", { backdate: true }, 0],
    ["is dated by its Pods if the stored Failed had no room to name it", { stored: () => ({ unnamed: true }) }, 0],
    ["stays Failed if it was stored so", { stored: () => ({ as: "own", clockRanOut: true }) }, 0],
  ] as const)("%s", ([, context, seconds]) => {
    expect(found(context).pods("web", [noSecret()]).secondsUntil("web", "Failed")).toBe(seconds);
  });

  test("is not dated from before its database came up", () => {
    const scene = new Scene({ sawStart: false, backdate: true }).find("db", custom("Current"), LONG_AGO, {
      statusAt: NOW - 21_000,
    });
    expect(
      scene.find("web", deployment("InProgress"), LONG_AGO).pods("web", [noSecret()]).secondsUntil("web", "Failed"),
    ).toBe(40);
  });

  test.for(["InProgress", "Current"])(
    "and was stored as Failed awaits its Pods, even if it is %s for a moment",
    (verdict) => {
      const scene = found({ stored: () => ({ as: "own", clockRanOut: true }) }, verdict);
      expect(scene.statusOf("web")).toBe("Failed?");
      expect(scene.pods("web", [ready()]).statusOf("web")).toBe(verdict);
    },
  );
});

test.for([
  [{}, "ready", 60],
  [{ failAfter: 0 }, "ready", 0],
  [{}, "forbidden", 0],
] as const)("a bare Pod that crash-loops, with %j and Pods %s, is Failed after %d s", ([context, state, seconds]) => {
  const pod = {
    apiVersion: "v1",
    kind: "Pod",
    ...NO_PROBE,
    status: { phase: "Running", containerStatuses: [crashed()] },
  };
  const scene = new Scene(context).apply("web", pod).pods("web", state === "ready" ? [crashed()] : [], {}, state);
  expect(scene.secondsUntil("web", "Failed")).toBe(seconds);
});

test("nothing has been in progress since the last object came up, whatever its kind", () => {
  const scene = new Scene().list("tls", custom("InProgress", "example.com/v1 Certificate"));
  expect(scene.health.idleSince).toBe(Infinity);
  expect(scene.apply("tls", custom("InProgress", "example.com/v1 Certificate")).pass(30).health.idleSince).toBe(
    Infinity,
  );
  expect(scene.set("tls", custom("Current", "example.com/v1 Certificate")).pass(9).health.idleSince).toBe(NOW + 30_000);
});
