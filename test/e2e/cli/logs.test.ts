import { readFileSync } from "node:fs";
import { describe, expect, onTestFinished, test } from "vitest";
import { deployment, Kubelet, now, optionalProgram, pod, PROBED, sha } from "../../support/index.ts";
import { useControlPlane } from "../../support/vitest.ts";
import { startLogServer } from "./log-server.ts";
import { firstSync, ORIGINS, scene, start, type Origin } from "./scene.ts";

const controllerManager = Boolean(await optionalProgram("kube-controller-manager"));
const plane = useControlPlane({ controllerManager });

const READ_LOGS = { apiGroups: [""], resources: ["pods/log"], verbs: ["get"] };
const numbered = (count: number) => Array.from({ length: count }, (_, index) => `line ${index + 1}`);

const exit = () => ({ terminated: { exitCode: 3, reason: "Error", startedAt: now(), finishedAt: now() } });
const STATES = {
  waiting: () => ({ waiting: { reason: "CrashLoopBackOff", message: "back-off 20s restarting failed container" } }),
  running: () => ({ running: { startedAt: now() } }),
  terminated: exit,
};

/** A commit of bare Pods that have each crashed three times, and stay InProgress. */
async function crashed(origin: Origin, state: keyof typeof STATES = "waiting", count = 1) {
  const stage = await scene(plane, origin);
  const { namespace, reconciler, status } = stage;
  const server = await startLogServer(plane, namespace);
  const metadata = { annotations: { "config-sync-stabilizer/fail-after": "1h" } };
  const pods = Array.from({ length: count }, (_, index) =>
    pod(namespace, `web-${index}`, { metadata, container: PROBED, podSpec: { nodeName: namespace } }),
  );
  await reconciler.begin(sha(1), pods);
  for (const each of pods) {
    const container = { name: "app", image: "app:1", imageID: "", ready: false, restartCount: 3 };
    await plane.api.setStatus(each, () => ({
      phase: "Running",
      conditions: [{ type: "Ready", status: "False" }],
      containerStatuses: [{ ...container, state: STATES[state](), lastState: exit() }],
    }));
  }
  await reconciler.finish();
  if (origin === "published") await stage.condition.until("InProgress", { message: /exit code 3/ });
  const logsOf = async (flag = "--logs") =>
    firstSync(await status(flag, "-o", "json")).resources.map((resource: any) => resource.logs);
  return { ...stage, ...server, logsOf };
}

describe.skipIf(!controllerManager).each(ORIGINS)("%s", (origin) => {
  test("a failed wait prints the log, and nothing else holds it", async () => {
    const { namespace, reconciler, user, spawn, status } = await scene(plane, origin);
    await plane.grant(user, [READ_LOGS], namespace);
    const { logs, requests } = await startLogServer(plane, namespace);
    logs.current = logs.previous = `${numbered(30).join("\n")}\npanic: password hunter2 refused\n`;
    const kubelet = await Kubelet.start(plane.api, {
      namespace,
      timeScale: 0.1,
      images: { "app:1": { crashAfter: 500 } },
    });
    onTestFinished(() => kubelet.stop());
    const metadata = { annotations: { "config-sync-stabilizer/fail-after": "2s" } };
    const web = deployment(namespace, "web", { metadata, container: PROBED, podSpec: { nodeName: namespace } });
    await reconciler.begin(sha(1), [web]);
    await reconciler.finish();

    const summary = plane.writeFile(`${namespace}.md`, "");
    const waiting = spawn(["wait", "--logs", "repo-sync", "--commit", sha(1)], {
      env: { GITHUB_STEP_SUMMARY: summary },
    });
    const { code, stdout, stderr } = await waiting.waitForExit();
    expect(stdout).toMatch(/\n {4}log of container app in pod web-\S+:\n {4}\| line 12\n[^]*\| panic: .* refused\n$/);
    expect(code).toBe(2);
    expect((await status("--logs=1")).stdout).toMatch(/in pod web-\S+:\n +\| panic: password hunter2 refused\n$/);

    const read = requests.length;
    expect((await status()).stdout).toMatch(/CrashLoopBackOff(?![^]*log of)/);
    expect(requests).toHaveLength(read);
    const stored = [
      await plane.api.get(reconciler.sync),
      await plane.api.get(reconciler.group),
      await plane.api.list("v1", "Event", namespace),
    ];
    expect(readFileSync(summary, "utf8")).toContain("CrashLoopBackOff");
    expect(JSON.stringify([stored, stderr, readFileSync(summary, "utf8")])).not.toContain("hunter2");
    const readers = (await plane.audit.requests({})).filter(({ uri }) => uri.match(`/${namespace}/pods/.*/log`));
    expect(new Set(readers.map((request) => request.user))).toEqual(new Set([user.name]));
  });
});

test.for([
  ["waiting", "current"],
  ["terminated", "current"],
  ["running", "previous"],
] as const)("for a container that is %s, the crash is in the %s log", async ([state, run]) => {
  const { logs, logsOf } = await crashed("live", state);
  Object.assign(logs, { current: "current\n", previous: "previous\n" });
  expect(await logsOf()).toEqual([{ pod: "web-0", container: "app", lines: [run], error: null }]);
});

test("a refusal is one line, and the right to the log alone is enough", async () => {
  const { namespace, user, logs, logsOf, status, wait } = await crashed("published");
  const [plain, refused] = [await status("--check"), await status("--check", "--logs")];
  const line = `log of container app in pod web-0: forbidden; ask for get on pods/log in namespace ${namespace}\n`;
  expect(refused).toMatchObject({ code: plain.code, stderr: "", stdout: expect.stringContaining(line) });
  const late = await wait(["--logs", "--timeout", "5s"]).waitForExit();
  expect(late).toMatchObject({ code: 4, stdout: expect.stringContaining(line) });

  await plane.grant(user, [READ_LOGS], namespace);
  logs.current = "current\n";
  for (const [previous, shown] of [
    ["previous\n", "previous"],
    [undefined, "current"],
    ["unable to retrieve container logs for containerd://1f", "current"],
  ]) {
    logs.previous = previous;
    expect(await logsOf()).toMatchObject([{ lines: [shown], error: null }]);
  }
});

test("a log keeps its layout, and stays text", async () => {
  const { logs, status } = await crashed("live");
  logs.current =
    "\x1b[31mred\x1b[0m\r\n\n\tat main\n::error::forged\nx\r::stop-commands::y\n##[error]old \x1b[2J\x9b\u202eend";
  const { stdout } = await status("--logs");
  expect(stdout.split("in pod web-0:\n")[1]!.replace(/^ +/gm, "").split("\n")).toEqual([
    "| red",
    "|",
    "|     at main",
    "| ::error::forged",
    "| x\\u000d::stop-commands::y",
    "| ## [error]old \\u001b[2J\\u009b\\u202eend",
    "",
  ]);
  for (const format of ["json", "yaml"]) {
    const document = (await status("--logs", "-o", format)).stdout;
    expect(document).toContain("::error::forged");
    expect(document).not.toMatch(/^\s*::|##\[|\u202e|[^\n\P{Cc}]/mu);
  }
});

test("a log that is empty, gone, endless or stuck changes no exit code", async () => {
  const { logs, status } = await crashed("live");
  const shown = async (log) => {
    logs.current = log;
    const { code, stdout } = await status("--logs=2");
    expect(code).toBe(0);
    return stdout.split("in pod web-0: ")[1];
  };
  expect(await shown("")).toBe("it is empty\n");
  expect(await shown("unable to retrieve container logs for containerd://1f")).toBe("the node no longer has it\n");
  expect(await shown((response) => response.writeHead(500).end("disk on fire"))).toMatch(
    /^cannot be read: .*on fire.*\n$/,
  );
  expect(await shown((response) => response.write("x".repeat(3 << 20)))).toMatch(
    /^it is cut at 1 MiB.*\n +\| x{1999}…\n$/,
  );
  expect(await shown((response) => response.write("half"))).toBe("no answer in 5s\n");
});

test("at most 10 containers are read", async () => {
  const { logs, logsOf, requests } = await crashed("live", "waiting", 12);
  logs.current = numbered(5).join("\n");
  const all = await logsOf("--logs=2");
  expect(all.filter(({ error }) => !error).map(({ lines }) => lines)).toEqual(Array(10).fill(["line 4", "line 5"]));
  expect(all.filter(({ error }) => error?.includes("at most 10"))).toHaveLength(2);
  expect(requests).toHaveLength(10);
});

test.for([
  [["wait", "--logs=0"], /from 1 to 1000/],
  [["wait", "--logs=1001"], /from 1 to 1000/],
  [["status", "--logs="], /from 1 to 1000/],
  [["wait", "--logs", "50"], /write --logs=50/],
  [["status", "--logs", "--poll"], /--poll.* cannot be used with .*--logs/],
] as const)("%j is refused in one line", async ([args, cause]) => {
  const { code, stdout, stderr } = await start([...args]).waitForExit();
  expect(stderr).toMatch(cause);
  expect([code, stdout, stderr.split("\n").length]).toEqual([1, "", 2]);
});
