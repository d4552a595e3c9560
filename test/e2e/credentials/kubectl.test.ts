// Runs each case through the real kubectl and through stabilizer, against one server, and compares what they did.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { beforeAll, describe, test, type TestContext } from "vitest";
import { parse, stringify } from "yaml";
import { BINARY, Child, findProgram, temporaryFolder } from "../../support/index.ts";
import { CASES, root, SERVING, TRUST, type Case, type Tools } from "./cases.ts";
import { plugin } from "./plugin.ts";
import { Servers } from "./servers.ts";
import { isolated, Terminal } from "./terminal.ts";

let kubectl: string;
beforeAll(async () => void (kubectl = await findProgram("kubectl")));

async function run(words: string[], env: NodeJS.ProcessEnv, typed: string | undefined) {
  if (typed === undefined) return new Child(words[0]!, words.slice(1), { env }).waitForExit();
  const terminal = new Terminal(words, env);
  for (let answered = 0; !terminal.exit; answered++) {
    await terminal.until("a prompt", () => terminal.exit ?? terminal.stdout.split("Code: ").length > answered + 1);
    if (!terminal.exit) terminal.type(typed);
  }
  return terminal.exit;
}

async function compare(make: (tools: Tools) => Case | Promise<Case>, { expect, onTestFinished, skip }: TestContext) {
  const [folder, servers] = [temporaryFolder(), new Servers()];
  onTestFinished(() => servers.stop());
  let login: ReturnType<typeof plugin> | undefined;
  const file = (name: string, content: string) => {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content, { mode: 0o700 });
    return path;
  };
  const given = await make({ servers, file, exec: (...args) => (login = plugin(...args)).exec });
  skip(given.typed !== undefined && process.platform !== "linux");
  const server = await servers.api(given.api ?? { tls: SERVING });
  const fields = typeof given.cluster === "function" ? given.cluster(server) : given.cluster;
  const kubeconfig = stringify({
    ...{ apiVersion: "v1", kind: "Config", "current-context": "test" },
    clusters: [{ name: "test", cluster: { server, "certificate-authority-data": btoa(root.cert), ...fields } }],
    users: [{ name: "test", user: given.user ?? { token: "abc" } }],
    contexts: [{ name: "test", context: { cluster: "test", user: "test" } }],
  });

  async function observe(...words: string[]) {
    servers.forget();
    if (login) rmSync(login.record, { force: true });
    const KUBECONFIG = file("config", kubeconfig);
    const { code, stdout, stderr } = await run(words, { ...isolated(), KUBECONFIG, ...given.env }, given.typed);
    const observed = {
      request: servers.requests.at(-1),
      proxy: servers.proxied.at(-1),
      plugin: login?.runs().at(-1),
      refreshed: servers.refreshed,
      saved: parse(readFileSync(KUBECONFIG, "utf8")).users[0].user["auth-provider"]?.config,
    };
    return { code, stderr, output: stdout + stderr, observed };
  }
  const theirs = await observe(kubectl, ...(given.kubectl ?? ["get", "--raw", "/apis/kpt.dev"]));
  const ours = await observe(process.execPath, BINARY, "status", "--timeout", "80s");

  if (given.prints) for (const { output } of [theirs, ours]) expect(output).toContain(given.prints);
  expect(ours.output).not.toContain("s3cret");
  if (given.error) {
    expect([theirs.code, ours.code], theirs.output + ours.output).toEqual([1, 1]);
    expect(ours.stderr).toMatch(given.error);
    return expect([theirs.observed.request, ours.observed.request]).toEqual([undefined, undefined]);
  }
  expect(ours, ours.output).toMatchObject({
    code: 0,
    stderr: given.prints ?? "",
    output: expect.stringContaining("no syncs"),
  });
  expect(ours.observed).toMatchObject({ request: {}, ...given.expected });
  if (given.onlyWe) return expect(theirs.code, theirs.output).toBe(1);
  expect(theirs.code, theirs.output).toBe(0);
  expect(ours.observed).toEqual(theirs.observed);
  // Three lists are made, and one login serves them all.
  if (ours.observed.plugin) expect(login!.runs()).toHaveLength(1);
}

describe.concurrent.for(Object.entries(CASES))("%s", ([, cases]) => {
  test.for(Object.entries(cases))("%s", ([, make], context) => compare(make, context));
});

describe.concurrent.for([
  ["HTTP/2", false, false],
  ["HTTP/1.1", true, false],
  ["HTTP/2 through a proxy", false, true],
  ["HTTP/1.1 through a proxy", true, true],
] as const)("trust, over %s", ([, http1, proxied]) => {
  test.for(Object.entries(TRUST))("%s", ([, make], context) =>
    compare(async (tools) => {
      const given = await make(tools);
      const proxy = proxied ? { "proxy-url": `socks5://${await tools.servers.socksProxy()}` } : {};
      return { ...given, api: { tls: SERVING, ...given.api, http1 }, cluster: { ...given.cluster, ...proxy } };
    }, context),
  );
});
