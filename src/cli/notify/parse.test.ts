import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parseNotifyFile } from "./parse.ts";

const parse = (text: string) => parseNotifyFile({ name: "n.yaml", text }, "/etc/notify");
const destination = (...lines: string[]) =>
  `cluster: a\ndestinations:\n- name: x\n${lines.map((line) => `  ${line}\n`).join("")}`;
const slack = (...lines: string[]) => destination("type: slack", "urlFile: u", ...lines);
const github = (...lines: string[]) => destination("type: github", "url: https://api.github.com", ...lines);

test("the guide's example is read whole", () => {
  const [, text = ""] = /# notify\/notify.yaml\n([^`]*)/.exec(readFileSync("docs/notifications.md", "utf8")) ?? [];
  const { config, secrets } = parse(text);
  expect(config).toMatchObject({
    cluster: "prod-eu",
    destinations: [
      { name: "marks", type: "github", url: "https://api.github.com", repositories: [{ path: ["acme"] }] },
      {
        type: "slack",
        namespaces: ["shop"],
        selector: { text: "tier=prod" },
        reasons: ["Failed", "Blocked", "TimedOut"],
      },
      { type: "webhook", url: "https://hooks.example/rollouts" },
    ],
  });
  expect(secrets.map(({ file }) => file.path)).toEqual(
    ["token", "slack", "audit"].map((name) => `/etc/notify/${name}`),
  );
});

test("several documents, anchors, one value for a list, and no destinations at all are read", () => {
  const second = "destinations:\n- &b {name: y, type: Teams, urlFile: u, reasons: failed}\n- {<<: *b, name: z}";
  const { destinations } = parse(`---\n${slack()}---\n${second}\n---\n`).config;
  expect(destinations).toMatchObject([{ name: "x" }, { name: "y", type: "teams" }, { name: "z", reasons: ["Failed"] }]);
  expect(parse("cluster: a\ndestinations: []").config).toEqual({ cluster: "a", destinations: [] });
});

test.each([
  ["# nothing", "1: it is empty"],
  ["- a", "1: a notification file must be a mapping"],
  ["destinations: []", '1: a notification file needs "cluster"'],
  ["cluster: a", '1: a notification file needs "destinations"'],
  ["cluster: a/b\ndestinations: []", '1: "cluster" must be up to 63'],
  ["cluster: a\ndestinations: []\n---\ncluster: b", "4: an earlier document has another"],
  ["cluster: 007\ndestinations: []", '1: "cluster" must be a string; put it in quotes'],
  ["apiVersion: v1\nkind: ConfigMap", "1: this is a Kubernetes object"],
  ["cluster: a\ndestinations:\n  name: x", '3: "destinations" must be a list'],
  [destination("type: irc"), '4: "type" must be one of github, gitlab'],
  [destination("type: slack", "url: https://hooks.example/SECRET"), "5: a chat's address is a secret"],
  [slack("tokenFile: t"), '6: a slack destination has no "tokenFile"'],
  [slack("reasons:", "- Failed", "- Broken"), '8: each of "reasons" must be one of'],
  [slack("syncs:", "  namespaces:"), '7: "namespaces" has no value'],
  [slack("syncs: {namespaces: []}"), '6: "namespaces" is empty'],
  [slack("syncs: {namespaces: ['*']}"), "6: this is not a namespace's name"],
  [slack("syncs: {namespace: shop}"), '6: "syncs" has no "namespace"'],
  [slack("syncs: {selector: 'a b'}"), '6: "a b" in the label selector'],
  [slack("syncs: {selector: {tier: prod}}"), '6: "selector" must be a string'],
  [slack("syncs: {token:SECRET}"), '6: "syncs" has no "token:…"'],
  [`${slack()}- {name: x, type: slack, urlFile: u}`, "6: another destination is called x"],
  [github("token: SECRET"), '6: a github destination has no "token"'],
  [github("repositories: [https://github.com/a]"), '3: this destination needs "tokenFile" or "app"'],
  [github("tokenFile: t", "app: {id: 1, privateKeyFile: k}"), '7: give "tokenFile" or "app", not both'],
  [github("app: {id: 1}"), '6: "app" needs "privateKeyFile"'],
  [github("tokenFile: t"), '3: a destination needs "repositories"'],
  [github("tokenFile: t", "repositories: ['https://github.com/a/*']"), "7: this is not the URL of a repository"],
  [destination("type: github", "url: https://github.com"), '5: "url" is the base of the API; write https://api'],
  [destination("type: webhook", "url: https://a:SECRET@hooks.example"), '5: "url" has a login in it'],
  [destination("type: webhook", "url: hooks.example/SECRET"), '5: "url" must be an address'],
  [destination("type: webhook", "url: https://hooks.example"), '3: a destination needs "secretFile"'],
  [`cluster: a\ndestinations:\n${"- {}\n".repeat(501)}`, "503: a file may have 500 destinations"],
])("%# is refused with its line and cause", (text, error) => {
  expect(() => parse(text)).toThrow(`n.yaml:${error}`);
  expect(() => parse(text)).not.toThrow("SECRET");
});
