import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { Kubeconfig } from "../kubeconfig.ts";
import { SavedTokens } from "./saved-tokens.ts";

const YAML = `# Mine.
current-context: prod
clusters:
  - name: prod
    cluster:
      server: https://prod.example
contexts:
  - name: prod
    context:
      cluster: prod
      user: me
users:
  - name: other
    user:
      token: kept
  - name: me
    user:
      auth-provider:
        name: oidc
        config:
          refresh-token: first
`;

async function open(text: string) {
  const file = join(mkdtempSync(join(tmpdir(), "kubeconfig-")), "config");
  onTestFinished(() => rmSync(dirname(file), { recursive: true }));
  writeFileSync(file, text, { mode: 0o600 });
  return { file, tokens: new SavedTokens((await Kubeconfig.load(file)).context()) };
}

test.for(Object.entries({ YAML, JSON: `${JSON.stringify(parse(YAML), null, 2)}\n` }))(
  "in %s, only the token changes",
  async ([, text]) => {
    const { file, tokens } = await open(text);
    tokens.write({ "refresh-token": "next" });
    expect(readFileSync(file, "utf8")).toBe(text.replace("first", "next"));
    expect([readdirSync(dirname(file)), statSync(file).mode & 0o777]).toEqual([["config"], 0o600]);
  },
);

test("a token that another program has saved since is used", async () => {
  const { file, tokens } = await open(YAML);
  writeFileSync(file, YAML.replace("first", "theirs"));
  expect(tokens.read()).toEqual({ "refresh-token": "theirs" });
});

test("a file that another program has locked is left alone, and so is its lock", async () => {
  const { file, tokens } = await open(YAML);
  writeFileSync(`${file}.lock`, "");
  expect(() => tokens.write({ "refresh-token": "next" })).toThrow(/cannot save .*config\.lock/);
  expect([readFileSync(file, "utf8"), readdirSync(dirname(file))]).toEqual([YAML, ["config", "config.lock"]]);
});
