import { expect, test } from "vitest";
import { CHAT, configOf, hash, MARKS } from "../../test/unit/notify.ts";
import { linkTo, projectToMark } from "./project.ts";
import { formatRepository, parseRepository } from "./repository.ts";

const commit = hash("a");
/** As the record has it. */
const stored = (url: string) => parseRepository(url) && formatRepository(parseRepository(url)!);
const project = (url: string, fields: object = { repositories: ["https://github.com/acme/"] }) =>
  projectToMark(configOf({ ...MARKS, ...fields }).destinations[0] as any, { commit, repository: stored(url) });

test.each([
  "https://github.com/acme/shop",
  "https://github.com/acme/shop.git/",
  " HTTPS://GitHub.com:443//acme/shop.GIT ",
  "http://www.github.com/acme/shop",
  "https://bot:p@ss@github.com/acme/shop",
  "git@github.com:acme/shop.git",
  "github.com:/acme/shop",
  "ssh://git@github.com/acme/shop",
  "ssh://git@ssh.github.com:443/acme/shop.git",
  "git://github.com/acme/shop",
  "git+ssh://git@github.com:22/acme/shop",
])("%s is acme/shop", (url) => {
  expect(project(url)).toBe("acme/shop");
  expect(stored(url)).not.toContain("@");
});

test.each([
  "https://github.com/acme-evil/shop",
  "https://github.com/evil/acme",
  "https://github.com/acme",
  "https://github.com/acme/shop/hooks",
  "https://github.com/acme/../evil/shop",
  "https://github.com/evil/../acme/shop",
  "https://github.com/acme/..",
  "https://github.com/acme/...git",
  "https://github.com/acme/%2e%2e",
  "https://github.com/acme/a%2f..%2f..%2fevil",
  "https://github.com/acme/..\\evil",
  "https://github.com/acme/shop?x=/",
  "https://github.com/acme/shop#",
  "https://github.com/acme/sh\nop",
  "https://github.com.evil.example/acme/shop",
  "https://github.com:8443/acme/shop",
  "https://github.com@evil.example/acme/shop",
  "https://evil.example#@github.com/acme/shop",
  "https://evil.example\\@github.com/acme/shop",
  "https://evil.example/github.com/acme/shop",
  "https://gıthub.com/acme/shop",
  "https://github.com/\u212aacme/shop",
  "git@evil.example:github.com/acme/shop",
  "file://github.com/acme/shop",
  `https://github.com/acme/${"a".repeat(2000)}`,
  "",
])("%j is not marked", (url) => expect(project(url)).toBeUndefined());

test("a list may name one repository, a whole host, nested groups, or a host in a folder", () => {
  const one = { repositories: ["git@github.com:acme/shop.git"] };
  expect(["shop", "shop2"].map((name) => project(`https://github.com/ACME/${name}`, one))).toEqual([
    "ACME/shop",
    undefined,
  ]);
  expect(project("git@git.example:a/b/c", { type: "gitlab", repositories: ["https://git.example"] })).toBe("a/b/c");
  const folder = { type: "gitea", url: "https://git.example/gitea", repositories: ["https://git.example/gitea/acme"] };
  const spellings = [
    "https://git.example/gitea/acme/shop",
    "git@git.example:acme/shop",
    "https://git.example/acme/shop",
  ];
  expect(spellings.map((url) => project(url, folder))).toEqual(["acme/shop", "acme/shop", undefined]);
});

test("a chat links to the repositories that it or the file's git hosts list, and with no list to any", () => {
  const links = (...destinations: object[]) =>
    ["git@git.example:acme/shop.git", "https://other.example/a/b"].map((url) =>
      linkTo(configOf(...destinations).destinations[0] as any, { commit, repository: stored(url) }),
    );
  const [shop, other] = [
    `https://git.example/acme/shop/commit/${commit}`,
    `https://other.example/a/b/commit/${commit}`,
  ];
  expect(links(CHAT)).toEqual([shop, other]);
  expect(links(CHAT, MARKS)).toEqual([shop, undefined]);
  expect(links({ ...CHAT, repositories: "https://other.example" }, MARKS)).toEqual([undefined, other]);
});
