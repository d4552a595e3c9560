import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { parse } from "yaml";
import { MONOTONIC } from "../../util/clock.ts";
import { CredentialSource } from "./credential-source.ts";
import { Kubeconfig } from "./kubeconfig.ts";

let home: string;
beforeEach(() => void (home = mkdtempSync(join(tmpdir(), "kubeconfig-"))));
afterEach(() => rmSync(home, { recursive: true }));

function save(name: string, content: string | Buffer): string {
  const path = join(home, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  return path;
}

const load = (file?: string, env = {}) => Kubeconfig.load(file, { HOME: home, ...env }, join(home, "account"));

const config = (name: string, server = `https://${name}.example`, user = "{token: s3cret}") => `current-context: ${name}
clusters:
- name: ${name}
  cluster:
    server: ${server}
users:
- name: ${name}
  user: ${user}
contexts:
- name: ${name}
  context: {cluster: ${name}, user: ${name}, namespace: shop}
`;

const CLEAN = config("prod");
const POD = { KUBERNETES_SERVICE_HOST: "2001:db8::1", KUBERNETES_SERVICE_PORT: "443" };

test.for(
  Object.entries({
    YAML: CLEAN,
    JSON: JSON.stringify(parse(CLEAN), null, "\t"),
    "a BOM and CRLF": `\ufeff${CLEAN.replaceAll("\n", "\r\n")}`,
    "UTF-16LE": Buffer.from(`\ufeff${CLEAN}`, "utf16le"),
    "UTF-16BE": Buffer.from(`\ufeff${CLEAN}`, "utf16le").swap16(),
    "comments and empty documents": `# mine\n---\n---\n${CLEAN}---\n`,
    "a merge key": `base: &base {token: s3cret}\n${config("prod", undefined, "{<<: *base}")}`,
  }),
)("a file saved with %s reads the same", async ([, content]) => {
  expect((await load(save("config", content))).context()).toEqual({
    name: "prod",
    namespace: "shop",
    cluster: { server: "https://prod.example" },
    user: { token: "s3cret" },
  });
});

test("a file in UTF-16 without a byte order mark is refused, with the cause", async () => {
  await expect(load(save("config", Buffer.from(CLEAN, "utf16le")))).rejects.toThrow(/UTF-16 without a byte order mark/);
});

test("a token file may be in UTF-16", async () => {
  save("token", Buffer.from("\ufeffs3cret\r\n", "utf16le"));
  const context = (await load(save("config", config("prod", undefined, "{tokenFile: token}")))).context();
  expect((await new CredentialSource(context, MONOTONIC).get()).headers.authorization).toBe("Bearer s3cret");
});

test("names that YAML reads as numbers are names", async () => {
  expect((await load(save("config", config("2024")))).context("2024").cluster.server).toBe("https://2024.example");
});

test("in a list, the first file to set a value wins, and a missing or empty file is skipped", async () => {
  const files = [
    join(home, "missing"),
    save("empty", ""),
    save("one", config("prod")),
    "",
    save("two", config("prod", "https://shadowed.example")),
    save("three", config("test")),
  ];
  const merged = await load(undefined, { KUBECONFIG: files.join(delimiter) });
  expect([merged.currentContext, merged.contextNames]).toEqual(["prod", ["prod", "test"]]);
  expect(merged.context().cluster.server).toBe("https://prod.example");
  expect(merged.context("test").cluster.server).toBe("https://test.example");
});

test("the flag comes first, then KUBECONFIG, the home folder and the pod's account", async () => {
  save("account/token", "t");
  save("account/namespace", "system\n");
  expect((await load(undefined, POD)).context()).toMatchObject({
    namespace: "system",
    cluster: { server: "https://[2001:db8::1]:443", "certificate-authority": join(home, "account/ca.crt") },
    user: { tokenFile: join(home, "account/token") },
  });
  save(".kube/config", config("home"));
  const env = { ...POD, KUBECONFIG: save("listed", config("listed")) };
  const loaded = [
    await load(undefined, POD),
    await load(undefined, env),
    await load(save("flag", config("flag")), env),
  ];
  expect(loaded.map(({ currentContext }) => currentContext)).toEqual(["home", "listed", "flag"]);
});

test("a file that was named never falls back to the pod's account", async () => {
  save("account/token", "t");
  await expect(load(save("empty", ""), POD)).rejects.toThrow(/empty has no context/);
  await expect(load(join(home, "missing"), POD)).rejects.toThrow(/missing: no such file/);
});

test("with no configuration, no address is guessed", async () => {
  await expect(load(undefined, POD)).rejects.toThrow(/no kubeconfig at .*\.kube.config, and no service account/);
});

test("paths are relative to their own file, and a bare command is left to PATH", async () => {
  const files = [
    save("a/config", config("a", undefined, "{client-key: keys/a.pem, exec: {command: ./login}}")),
    save("b/config", config("b", undefined, "{tokenFile: ../token, exec: {command: login}}")),
  ];
  const merged = await load(undefined, { KUBECONFIG: files.join(delimiter) });
  expect(merged.context("a").user).toEqual({
    "client-key": join(home, "a/keys/a.pem"),
    exec: { command: join(home, "a/login") },
  });
  expect(merged.context("b").user).toEqual({ tokenFile: join(home, "token"), exec: { command: "login" } });
});

test.for([
  [CLEAN.replace("current-context: prod", ""), /no current context; pass --context with one of: prod$/],
  [CLEAN.replace("current-context: prod", "current-context: old"), /no context "old"; .* one of: prod$/],
  [CLEAN.replace("cluster: prod", "cluster: old"), /the cluster "old", which has no server/],
  [CLEAN.replace("user: prod", "user: old"), /the user "old", which is not in the kubeconfig/],
  [CLEAN.replace("{token: s3cret}", "token: s3cret"), /^(?!.*s3cret).* not valid YAML at line 8/],
  ["just some words", /is not a kubeconfig/],
] as const)("fault %# is named", async ([content, message]) => {
  await expect(load(save("config", content)).then((loaded) => loaded.context())).rejects.toThrow(message);
});
