// The command and its server, with no browser.
import { chmodSync, cpSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { request, type IncomingMessage } from "node:http";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { hasChromium } from "../../support/browser.ts";
import { BINARY, Child, configMap, deployment, freePort, poll, runCli, secret, sha } from "../../support/index.ts";
import { Reconciler, temporaryFolder } from "../../support/index.ts";
import { useControlPlane } from "../../support/vitest.ts";
import { tenant } from "../cli/fleet.ts";
import { proxyTo, scene, start } from "../cli/scene.ts";
import { repoSync, serve } from "./scene.ts";

const plane = useControlPlane();

/** A client of one `stabilizer ui`. Node's own lets a test set Host and Origin. */
function clientOf(url: string) {
  const { origin, host, port, searchParams } = new URL(url);
  const token = searchParams.get("token")!;
  const send = (path: string, headers = {}, method = "GET") =>
    new Promise<IncomingMessage>((resolve, reject) => {
      const sent = request({ host: "127.0.0.1", port, path, headers, method, agent: false }, resolve);
      onTestFinished(() => void sent.destroy());
      sent.on("error", reject).end();
    });
  const read = async (path: string, headers?: object, method?: string) => {
    const response = await send(path, headers, method);
    return { status: response.statusCode, headers: response.headers, body: await text(response) };
  };
  /** Opens a stream, and gives the function that reads it up to the first update with this text. */
  const stream = async (path: string) => {
    const response = await send(`/internal/${path}&token=${token}`);
    const reader = createInterface({ input: response }).on("error", () => {});
    const lines = reader[Symbol.asyncIterator]();
    const until = async (wanted: string) => {
      for (;;) {
        const { value } = await lines.next();
        if (value.includes(wanted)) return value.startsWith("data: ") ? JSON.parse(value.slice(6)) : value;
      }
    };
    return { until, close: () => response.destroy() };
  };
  return { origin, host, port, token, read, stream };
}

async function started(flags: string[] = []) {
  const { namespace, ...rest } = await tenant(plane, "Succeeded");
  const { ui, url } = await serve(["--kubeconfig", plane.kubeconfig(), "-n", namespace, ...flags]);
  return { namespace, ui, url, ...rest, ...clientOf(url) };
}

test("stdout is one URL on loopback, with a new token each time, and an interrupt ends it cleanly", async () => {
  const port = await freePort();
  const [first, second] = [await started(["--port", String(port)]), await started()];
  expect(first.url).toMatch(new RegExp(`^http://127\\.0\\.0\\.1:${port}/\\?token=[0-9a-f]{48}$`));
  expect(second.token).not.toBe(first.token);
  if (existsSync("/proc/net/tcp")) {
    const tables = ["tcp", "tcp6"].flatMap((name) => (existsSync(`/proc/net/${name}`) ? `/proc/net/${name}` : []));
    const hex = port.toString(16).toUpperCase().padStart(4, "0");
    const listening = tables.flatMap((table) => [...readFileSync(table, "utf8").matchAll(/(\w+):(\w+) 0+:0000 0A /g)]);
    expect(listening.filter(([, , each]) => each === hex).map(([, address]) => address)).toEqual(["0100007F"]);
  }
  expect(await first.ui.stop("SIGINT")).toMatchObject({ code: 0, stdout: `${first.url}\n`, stderr: "" });
});

test("no cluster data is given without the token", async () => {
  const { namespace, token, read, stream } = await started();
  await (await stream("fleet?")).until(namespace);
  const wrong = [undefined, "", token.slice(1), `${token}0`, "0".repeat(token.length), "%C3%A9".repeat(24)];
  for (const path of ["ping", "fleet", "sync", "object", "log", "other"]) {
    for (const given of wrong) {
      const answer = await read(
        `/internal/${path}?${repoSync(namespace)}${given === undefined ? "" : `&token=${given}`}`,
      );
      expect(answer).toMatchObject({ status: 401, body: expect.stringContaining("Open the URL") });
    }
  }
  for (const path of ["/", "/main.js", "/main.css"]) {
    const { status, body } = await read(path);
    expect([status, body.includes(namespace), body.includes(token)]).toEqual([200, false, false]);
  }
});

test("a foreign Host or Origin is refused, even with the token", async () => {
  const { origin, port, token, read } = await started();
  const statusWith = async (headers: object) =>
    Promise.all(["/", "/internal/ping"].map(async (path) => (await read(`${path}?token=${token}`, headers)).status));
  for (const headers of [{}, { origin }, { host: `localhost:${port}`, origin: `http://localhost:${port}` }]) {
    expect(await statusWith(headers)).toEqual([200, 204]);
  }
  const hosts = [`site.example:${port}`, `127.0.0.1.site.example:${port}`, "127.0.0.1:1", "localhost"];
  const origins = ["https://site.example", "null", "http://127.0.0.1:1", `https://127.0.0.1:${port}`];
  for (const headers of [...hosts.map((host) => ({ host })), ...origins.map((origin) => ({ origin }))]) {
    expect(await statusWith(headers), JSON.stringify(headers)).toEqual([403, 403]);
  }
});

test("every answer has a strict policy and is not stored, and the JSON says that it is internal", async () => {
  const { token, read, stream } = await started();
  for (const path of ["/", "/missing", "/internal/fleet", `/internal/object?token=${token}`]) {
    const { headers } = await read(path);
    expect(headers).toMatchObject({ "cache-control": "no-store", "referrer-policy": "no-referrer" });
    expect(String(headers["content-security-policy"]).split("; ").sort()).toEqual([
      ...["base-uri 'none'", "connect-src 'self'", "default-src 'none'", "form-action 'none'"],
      ...["frame-ancestors 'none'", "img-src 'self'", "require-trusted-types-for 'script'", "script-src 'self'"],
      ...["style-src 'self'", "trusted-types 'none'"],
    ]);
  }
  expect((await read(`/internal/ping?token=${token}`)).headers["x-internal"]).toMatch(/^This JSON is internal/);
  expect(await (await stream("fleet?")).until("internal")).toMatch(/^: This JSON is internal/);
});

test("it is no proxy: it gives only a few fields of a sync's own objects, never a Secret's, and writes nothing", async () => {
  const { namespace, reconciler, user, where } = await scene(plane, "live");
  const hidden = { metadata: { annotations: { copy: "hunter2" } }, data: { key: btoa("hunter2") } };
  await reconciler.commit(sha(1), [secret(namespace, "db", hidden), configMap(namespace, "listed", hidden)]);
  await plane.api.create(deployment(namespace, "unlisted"));
  const { token, read, stream } = clientOf((await serve(where)).url);
  const update = await (await stream(`sync?${repoSync(namespace)}`)).until('"verdict":"Succeeded"');
  const about = (key: string, path = "object") =>
    read(`/internal/${path}?${repoSync(namespace)}&object=${encodeURIComponent(key)}&token=${token}`);

  const since = await plane.audit.mark();
  const answers = [await about(`/Secret/${namespace}/db`), await about(`/ConfigMap/${namespace}/listed`)];
  expect(answers.map(({ body }) => JSON.parse(body).object)).toEqual([
    { error: "A Secret has no conditions, and its data is never shown." },
    { value: { basis: "kstatus", conditions: [], containers: [] } },
  ]);
  expect(JSON.stringify([update, answers])).not.toMatch(new RegExp(`hunter2|${btoa("hunter2")}`));
  expect(await plane.audit.requests({ user: user.name, resource: "secrets", verb: "list", since })).toEqual([]);

  const unlisted = `apps/Deployment/${namespace}/unlisted`;
  for (const key of [unlisted, `/ConfigMap/${namespace}/listed>${unlisted}`, "../../api/v1/secrets", ""]) {
    expect([(await about(key)).status, (await about(key, "log")).status]).toEqual([404, 404]);
  }
  for (const path of ["/api/v1/secrets", "/internal/api/v1/secrets", "/../package.json"]) {
    expect((await read(`${path}?token=${token}`)).status).toBe(404);
  }
  for (const method of ["POST", "PUT", "PATCH", "DELETE"]) {
    expect((await read(`/internal/ping?token=${token}`, {}, method)).status).toBe(405);
  }
  expect(await plane.audit.writes({ user: user.name })).toEqual([]);
});

test("after the first event, only what has changed is sent", async () => {
  const { namespace, publish, stream } = await started();
  await tenant(plane, "Succeeded", { namespace, name: "other" });
  const events = await stream("fleet?");
  await events.until('/other"');
  await events.until('"parts":{},"rows":[],"removed":[]');
  await publish("Failed");
  expect(await events.until('"Failed"')).toMatchObject({ parts: {}, rows: [{ name: "repo-sync" }], removed: [] });
});

test("after an outage, a cluster is not live while its syncs are still being listed again", async () => {
  const proxy = await proxyTo(plane);
  const { namespace, publish } = await tenant(plane, "Succeeded");
  const { url } = await serve(["--kubeconfig", plane.kubeconfig({ server: proxy.server }), "-n", namespace]);
  const { stream } = clientOf(url);
  const events = await stream("fleet?");
  await events.until('"state":"live"');
  const comeBack = proxy.goDown();
  await events.until('"state":"unreachable"');
  await publish("Failed");

  // As a server that has restarted does, it says that each watch's version is too old.
  const since = Date.now();
  const expired = ["rootsyncs", "reposyncs", "resourcegroups"];
  for (const resource of expired) proxy.on({ verb: "watch", resource }, (watch) => watch.refuse(410, "Expired"), 1);
  const release = proxy.hold({ verb: "list" });
  comeBack();
  await proxy.until(() => expired.every((resource) => proxy.seen({ verb: "list", resource }, since).length > 0));
  // A new stream starts with the whole view, and the heartbeats make sure that it is a recent one.
  const waiting = await stream("fleet?");
  for (let heartbeat = 0; heartbeat < 2; heartbeat++) await waiting.until("data:");
  expect(await (await stream("fleet?")).until("data:")).toMatchObject({
    parts: { clusters: [{ state: "unreachable" }] },
    rows: [{ verdict: "Succeeded" }],
  });
  release();
  await events.until('"verdict":"Failed"');
});

test("Pods are watched only for a page that shows them, and no longer", async () => {
  const proxy = await proxyTo(plane);
  const namespace = await plane.namespace();
  const reconciler = await Reconciler.create(plane.api, { namespace });
  await reconciler.commit(sha(1), [deployment(namespace, "web")]);
  const { url } = await serve(["--kubeconfig", plane.kubeconfig({ server: proxy.server }), "-n", namespace]);
  const { stream } = clientOf(url);
  await (await stream(`sync?${repoSync(namespace)}`)).until('"dependents":"unread"');
  expect(proxy.openWatches("replicasets")).toEqual([]);

  const opened = () => stream(`sync?${repoSync(namespace)}&open=apps/Deployment/${namespace}/web`);
  const pages = [await opened(), await opened()];
  for (const page of pages) await page.until('"dependents":"read"');
  await proxy.watchOf("replicasets");
  expect(proxy.openWatches("replicasets")).toHaveLength(1);
  for (const page of pages) page.close();
  await proxy.until(() => proxy.openWatches("replicasets").length === 0);
});

test("it takes the flags of status that choose syncs and shape verdicts", async () => {
  const namespace = await plane.namespace();
  const labels = { team: "shop" };
  const { reconciler, publish } = await tenant(plane, undefined, { namespace, name: "chosen", labels });
  await reconciler.commit(sha(2), [configMap(namespace, "settings")]);
  await publish("Succeeded");
  await tenant(plane, "Succeeded", { namespace, name: "unlabelled" });
  const rules = plane.writeFile(
    "rules.yaml",
    "- { apiVersion: v1, kind: ConfigMap, current: 'false', failed: 'true' }",
  );
  const flags = ["--kubeconfig", plane.kubeconfig(), "-n", namespace, "-l", "team=shop", "--rules", rules];
  const firstRows = async (url: string) => (await (await clientOf(url).stream("fleet?")).until('"state":"live"')).rows;

  const live = await serve([...flags, "--live", "--problems"]);
  expect(live.url).toMatch(/#\/\?problems=1$/);
  expect(await firstRows(live.url)).toMatchObject([{ name: "chosen", verdict: "Failed" }]);

  const published = await serve(["chosen", ...flags]);
  expect(await firstRows(published.url)).toMatchObject([{ name: "chosen", verdict: "Succeeded" }]);
  await published.ui.waitForOutput(/^warning: --rules cannot change a published verdict; add --live\n/);
});

test("bad input is refused in one line, before any URL", async () => {
  const { port } = await started();
  const cases: [string[], string][] = [
    [["--port", port], `port ${port} is in use; choose another, or leave --port out`],
    [["--port", "65536"], "Expected a port from 0 to 65535"],
    [["--port", "http"], "Expected a port from 0 to 65535"],
    [["--context", "absent"], "absent"],
    [["--rules", "absent.yaml"], "absent.yaml"],
    [["-l", "a=(b"], "is not a label value"],
  ];
  for (const [flags, cause] of cases) {
    const { code, stdout, stderr } = await runCli(["ui", "--no-open", "--kubeconfig", plane.kubeconfig(), ...flags]);
    expect({ code, stdout, stderr }).toEqual({ code: 1, stdout: "", stderr: expect.stringMatching(/^error: .*\n$/) });
    expect(stderr).toContain(cause);
  }
});

test.runIf(process.platform === "linux")("it opens the URL in a browser, and goes on if there is none", async () => {
  const folder = temporaryFolder();
  const run = (...flags: string[]) =>
    start(["ui", "--kubeconfig", plane.kubeconfig(), "-n", "empty", ...flags], { env: { PATH: folder } });
  const without = run();
  await without.waitForOutput(/warning: no browser was opened \(.*xdg-open.*\); open the URL\n/);
  expect((await clientOf(without.stdout.trim()).read("/")).status).toBe(200);

  const opened = join(folder, "opened");
  writeFileSync(join(folder, "xdg-open"), `#!/bin/sh\necho "$@" >> ${opened}\n`);
  chmodSync(join(folder, "xdg-open"), 0o755);
  const [quiet] = await run("--no-open").waitForOutput(/^http.*(?=\n)/);
  await clientOf(quiet).read("/");
  const [url] = await run().waitForOutput(/^http.*\n/);
  expect(await poll("the browser", () => existsSync(opened) && readFileSync(opened, "utf8"))).toBe(url);
});

test("no other command loads the page or its server", async () => {
  const copy = join(temporaryFolder(), "dist");
  cpSync(dirname(BINARY), copy, { recursive: true });
  writeFileSync(join(copy, "package.json"), '{"type":"module"}');
  const chunks = readdirSync(join(copy, "chunks")).map((name) => join(copy, "chunks", name));
  const ofThePage = chunks.filter((file) =>
    /<!doctype html>|text\/event-stream|xdg-open/.test(readFileSync(file, "utf8")),
  );
  expect(ofThePage).toHaveLength(1);
  rmSync(ofThePage[0]);

  const { namespace } = await tenant(plane, undefined);
  const where = ["--kubeconfig", plane.kubeconfig(), "--namespace", namespace];
  const run = (...args: string[]) => new Child(process.execPath, [join(copy, "stabilizer.js"), ...args]);
  for (const args of [
    ["ui", "--help"],
    ["status", ...where],
    ["wait", "repo-sync", ...where],
  ]) {
    expect(await run(...args).waitForExit()).toMatchObject({ code: 0 });
  }
  const controller = run("run", ...where);
  await controller.waitForOutput(/"started"/);
  await controller.stop();
  expect(await run("ui", "--no-open", ...where).waitForExit()).toMatchObject({ code: 1 });
});

test("without Chromium the browser tests say that they were skipped, and in CI they fail", () => {
  const said: string[] = [];
  expect(hasChromium({ PATH: temporaryFolder() }, (line) => said.push(line))).toBe(false);
  expect(said).toEqual([expect.stringMatching(/^Skipped: the tests of the web page\. Chromium was not found/)]);
  expect(() => hasChromium({ PATH: temporaryFolder(), CI: "true" })).toThrow("Chromium was not found");
});
