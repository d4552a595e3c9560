import { expect, test } from "vitest";
import { parseSyncResource } from "../../configsync/sync.ts";
import { gitLinksOf } from "./git-links.ts";

const [OLD, NEW] = ["a".repeat(40), "b".repeat(40)];
const linksOf = (spec: object) => gitLinksOf(parseSyncResource("RepoSync", { spec }));

test.for([
  ["https://github.com/acme/shop.git", `https://github.com/acme/shop/commit/${NEW}`, `compare/${OLD}...${NEW}`],
  [
    "http://me:token@git.example:3000/acme/shop/",
    `http://git.example:3000/acme/shop/commit/${NEW}`,
    `compare/${OLD}...${NEW}`,
  ],
  ["https://gitlab.example/a/b/shop", `https://gitlab.example/a/b/shop/-/commit/${NEW}`, `-/compare/${OLD}...${NEW}`],
  [
    "https://bitbucket.org/acme/shop",
    `https://bitbucket.org/acme/shop/commits/${NEW}`,
    `branches/compare/${NEW}%0D${OLD}`,
  ],
  [
    "https://acme@dev.azure.com/acme/web/_git/shop",
    `https://dev.azure.com/acme/web/_git/shop/commit/${NEW}`,
    `branchCompare?baseVersion=GC${OLD}&targetVersion=GC${NEW}`,
  ],
])("%s has a page for a commit and for a comparison", ([repo, commit, comparison]) => {
  const links = linksOf({ git: { repo } });
  expect(links.commit(NEW)).toEqual({ id: NEW, short: "bbbbbbb", url: commit });
  expect(links.comparison(OLD, NEW)).toEqual({
    base: "aaaaaaa",
    url: commit.replace(/(-\/)?commits?\/b+$/, comparison),
  });
});

test.for([
  ...[
    "javascript:alert",
    "javascript://git.example/%0Aalert(1)",
    "data:text/html,x",
    "file:///srv/shop",
    "//git.example/shop",
  ],
  ...["git@github.com:acme/shop.git", "ssh://git@github.com/acme/shop", "https://git.example/a/../b", ""],
])("no link is made from %s", (repo) => {
  const links = linksOf({ git: { repo } });
  expect([links.commit(NEW).url, links.comparison(OLD, NEW)]).toEqual([undefined, undefined]);
});

test("no link is made for what is not a git commit", () => {
  const git = { repo: "https://git.example/shop" };
  expect(linksOf({ sourceType: "helm", helm: git, git }).commit(NEW).url).toBeUndefined();
  const links = linksOf({ git });
  for (const id of ["", "../../settings", `${NEW}?x`]) {
    expect([links.commit(id).url, links.comparison(id, NEW), links.comparison(OLD, id)]).toEqual([
      undefined,
      undefined,
      undefined,
    ]);
  }
  expect(links.comparison(NEW, NEW)).toBeUndefined();
});
