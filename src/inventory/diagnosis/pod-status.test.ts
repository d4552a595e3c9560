import { describe, expect, test } from "vitest";
import { NOW } from "../../../test/unit/fixtures.ts";
import { container, digest, NO_PROBE, podWith, running, STATES, terminated, waiting } from "../../../test/unit/pods.ts";
import { formatCause } from "../../stabilizing/message.ts";
import { timestamp } from "../../util/json.ts";
import { creationFailureOf, eventSummaryOf, withEvents } from "./events.ts";
import { upAt } from "./pod-status.ts";

const textOf = ({ cause }) => cause && formatCause({ ...cause, object: undefined });
const condition = (type, status, more = {}) => ({ status: { conditions: [{ type, status, ...more }] } });

describe("a crash", () => {
  test.each([
    [terminated(3), "CrashLoopBackOff: container app stopped with exit code 3"],
    [terminated(0, "Completed"), "CrashLoopBackOff: container app stopped with exit code 0"],
    [terminated(137, "OOMKilled"), "OOMKilled: container app ran out of memory (exit code 137)"],
  ])("of %j has one cause throughout its loop, and is stuck from the second on", (end, cause) => {
    const pods = [
      container(end),
      container(running(), { restartCount: 1, lastState: end }),
      container(end, { restartCount: 1, lastState: end }),
      container(waiting("CrashLoopBackOff", "back-off 10s"), { restartCount: 1, lastState: end }),
      container(running(), { restartCount: 2, lastState: end }),
    ].map((status) => digest(podWith(status)));
    expect(new Set(pods.map(textOf))).toEqual(new Set([cause]));
    expect(pods.map(({ stuck }) => stuck?.down)).toEqual([undefined, undefined, true, true, false]);
  });

  test("after a run of ten minutes is the first again, as it is for the kubelet", () => {
    const ranFor = (length) => {
      const end = terminated(1, "Error", { startedAt: timestamp(NOW - length), finishedAt: timestamp(NOW) });
      return digest(podWith(container(end, { restartCount: 7 }))).stuck?.type;
    };
    expect([ranFor(599_000), ranFor(600_000)]).toEqual(["crashLoop", undefined]);
  });

  test("is over for a Pod that was ready for a minute after it, and is now merely unready", () => {
    const unreadyAfter = (time) =>
      digest(podWith(STATES.restarted(), condition("Ready", "False", { lastTransitionTime: timestamp(NOW + time) })))
        .stuck?.type;
    expect([unreadyAfter(59_000), unreadyAfter(60_000)]).toEqual(["crashLoop", undefined]);
  });

  test.for([
    ["an init container that fails", {}, terminated(1), "crashLoop"],
    ["an init container that completed at its third try", {}, terminated(0), undefined],
    ["a sidecar that exits", { restartPolicy: "Always" }, terminated(0), "crashLoop"],
  ] as const)("of %s", ([, policy, state, type]) => {
    const status = { initContainerStatuses: [container(state, { name: "init", restartCount: 2 })] };
    const spec = { initContainers: [{ name: "init", ...policy }] };
    const pod = digest(podWith(container(waiting("PodInitializing")), { spec, status }));
    expect([pod.stuck?.type, pod.cause?.crashedContainer]).toEqual([type, type && "init"]);
  });
});

describe("a pull", () => {
  const pull = (error: string, image = "app:2") =>
    digest(podWith(container(waiting("ErrImagePull", error), { image })));

  test.for([
    [
      'failed to resolve reference "registry.example/denied/app:2": registry.example/denied/app:2: not found',
      "imageAbsent",
    ],
    ["manifest unknown", "imageAbsent"],
    ["no match for platform in manifest: not found", "imageAbsent"],
    ["pull access denied, repository does not exist or may require authorization", "imageRefused"],
    ["failed to authorize: failed to fetch oauth token: unexpected status: 401 Unauthorized", "imageRefused"],
    ["429 Too Many Requests - Server message: toomanyrequests"],
    ["denied: quota exceeded"],
    ["pull QPS exceeded"],
    ["failed to authorize: dial tcp 192.0.2.1:443: i/o timeout"],
    ["lookup registry.example: no such host"],
    ["unexpected status: 503 Service Unavailable"],
    ["open /var/lib/containerd/x: permission denied"],
    ["content digest sha256:1: not found"],
    ["something new"],
  ])("that fails with %j is stuck as %s", ([error, type]) => {
    expect(pull(error).stuck?.type).toBe(type);
  });

  test("is not judged by the words in its image's name", () => {
    expect(pull("cannot get notfound:1", "notfound:1").stuck).toBeUndefined();
    expect(pull("timeout:1: not found", "timeout:1").stuck?.type).toBe("imageAbsent");
  });

  test("keeps a message that is not recognised", () => {
    expect(textOf(pull("disk is full"))).toBe("ImagePullBackOff: app:2 cannot be pulled: disk is full");
  });

  test("keeps its cause while it backs off, whether or not the kubelet repeats the error", () => {
    const failed = pull("app:2: not found");
    for (const rest of ["", ": ErrImagePull: app:2: not found"]) {
      const pod = digest(
        podWith(container(waiting("ImagePullBackOff", `Back-off pulling image "app:2"${rest}`))),
        failed,
      );
      expect([textOf(pod), pod.stuck?.type]).toEqual(["ImagePullBackOff: app:2 not found", "imageAbsent"]);
    }
  });
});

test.for([
  [waiting("InvalidImageName", "bad"), "imageAbsent"],
  [waiting("ErrImageNeverPull"), "imageAbsent"],
  [waiting("CreateContainerConfigError", 'secret "db" not found'), "configMissing", { kind: "Secret", name: "db" }],
  [
    waiting("CreateContainerConfigError", "couldn't find key a in ConfigMap shop/db"),
    "configMissing",
    { kind: "ConfigMap", name: "db" },
  ],
  [waiting("CreateContainerConfigError", "failed to sync secret cache: timed out waiting for the condition")],
  [waiting("CreateContainerError", "context deadline exceeded")],
] as const)("a container that is %j is stuck as %s, with the kubelet's reason", ([state, type, missing]) => {
  const { stuck, cause } = digest(podWith(container(state)));
  expect([stuck?.type, stuck?.missing, cause?.reason]).toEqual([type, missing, state.waiting.reason]);
});

test.for([
  ["terminating", { metadata: { deletionTimestamp: timestamp(NOW) } }, "ended", undefined],
  ["evicted", { status: { phase: "Failed", reason: "Evicted", message: "low on disk" } }, "ended", "Evicted"],
  ["on a lost node", { status: { phase: "Unknown", reason: "NodeLost" } }, "lost", "CrashLoopBackOff"],
  ["on a node that is not ready", condition("Ready", "False", { reason: "NodeNotReady" }), "lost", "CrashLoopBackOff"],
  ["being disrupted", condition("DisruptionTarget", "True"), "lost", "CrashLoopBackOff"],
] as const)("a Pod that is %s is not stuck", ([, fields, state, reason]) => {
  const pod = digest(podWith(STATES.crashed(), fields));
  expect([pod.state, pod.stuck, pod.cause?.reason]).toEqual([state, undefined, reason]);
});

test("an unschedulable Pod is not stuck, and its cause leaves out what changes", () => {
  const message = "0/3 nodes are available: 3 Insufficient cpu. preemption: 0/3";
  const pod = digest(
    podWith(undefined, {
      spec: { nodeName: "" },
      ...condition("PodScheduled", "False", { reason: "Unschedulable", message }),
    }),
  );
  expect([pod.state, pod.stuck, textOf(pod)]).toEqual([
    "unscheduled",
    undefined,
    "Unschedulable: 0/3 nodes are available: 3 Insufficient cpu",
  ]);
});

test.for([
  ["unready", podWith(STATES.starting()), Infinity],
  ["ready", podWith(STATES.ready()), 0],
  ["ready with no probe", podWith(STATES.ready(), NO_PROBE), NOW + 10_000],
  ["ready after a crash", podWith(STATES.ready(1)), NOW + 45_000],
] as const)("when a Pod that is %s is up", ([, pod, time]) => {
  expect(upAt(digest(pod), 45_000)).toBe(time);
});

test("a run is dated by our clock in a watch, and in a list by a second after its timestamp's ends", () => {
  const since = (byWatch) => digest(podWith(STATES.ready()), undefined, NOW + 5000, byWatch).runningSince;
  expect([since(true), since(false)]).toEqual([NOW + 5000, NOW + 1999]);
});

describe("Events", () => {
  const event = (reason: string, message: string, minute = 1) =>
    eventSummaryOf({ reason, message, lastTimestamp: timestamp(NOW + minute * 60_000) });
  const mount = (name: string, minute: number) =>
    event("FailedMount", `MountVolume.SetUp failed for volume "${name}" : configmap "${name}" not found`, minute);
  const creating = digest(podWith(container(waiting("ContainerCreating"))));

  test("give one cause while two volumes fail in turn, and another when one is fixed", () => {
    const general = event("FailedMount", "Unable to attach or mount volumes: timed out waiting for the condition", 5);
    const cause = (name: string) => `FailedMount: volume "${name}": configmap "${name}" not found`;
    expect(textOf(withEvents(creating, [mount("a", 2), mount("b", 1), general]))).toBe(cause("a"));
    expect(textOf(withEvents(creating, [mount("b", 3), mount("a", 2), general]))).toBe(cause("a"));
    expect(textOf(withEvents(creating, [mount("a", 2), mount("b", 30)]))).toBe(cause("b"));
  });

  test("make a Pod stuck only for a ConfigMap or Secret that is still missing", () => {
    const mounted = digest(
      podWith(container(waiting("ContainerCreating")), condition("PodReadyToStartContainers", "True")),
    );
    expect(withEvents(creating, [mount("a", 1)]).stuck).toMatchObject({
      type: "volumeMissing",
      missing: { name: "a" },
    });
    expect(withEvents(creating, [mount("a", 1), event("Pulling", "", 2)]).stuck).toBeUndefined();
    expect(withEvents(mounted, [mount("a", 1)]).stuck).toBeUndefined();
    expect(withEvents(creating, [event("FailedMount", "mount.nfs: Connection timed out")]).stuck).toBeUndefined();
  });

  test("give an older kubelet's back-off its latest error", () => {
    const pod = digest(podWith(container(waiting("ImagePullBackOff", 'Back-off pulling image "app:2"'))));
    const failed = (error, minute) => event("Failed", `Failed to pull image "app:2": ${error}`, minute);
    expect(pod.stuck).toBeUndefined();
    expect(withEvents(pod, [failed("toomanyrequests", 1), failed("not found", 2)]).stuck?.type).toBe("imageAbsent");
    expect(withEvents(pod, [failed("toomanyrequests", 3), failed("not found", 2)]).stuck).toBeUndefined();
  });

  test("name a failing probe without its output", () => {
    const probe = event("Unhealthy", "Readiness probe failed: password=hunter2");
    const pod = withEvents(digest(podWith(STATES.starting())), [mount("a", 2), probe]);
    expect([textOf(pod), pod.stuck]).toEqual(["Unhealthy: Readiness probe failed", undefined]);
  });

  test("give a quota as the cause, until a Pod has been created since", () => {
    const quota = [event("FailedCreate", 'Error creating: pods "db-x" is forbidden: exceeded quota: q', 5)];
    const created = (minute: number) => [digest(podWith(undefined, { createdAt: NOW + minute * 60_000 }))];
    expect(textOf({ cause: creationFailureOf(created(5), quota) })).toBe("FailedCreate: exceeded quota: q");
    expect(creationFailureOf(created(6), quota)).toBeUndefined();
  });
});
