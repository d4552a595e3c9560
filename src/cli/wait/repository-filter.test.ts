import { expect, test } from "vitest";
import { readsFrom, resolveRepositories } from "./repository-filter.ts";

const git = (repo) => ({ git: { repo } });
const oci = (image) => ({ sourceType: "oci", oci: { image } });
const SHOP = "https://git.example/acme/shop";

test.each([
  [git("git@git.example:acme/shop.git"), SHOP, true],
  [git("ssh://git@git.example:2222/acme/shop"), SHOP, true],
  [git("https://bot:secret@GIT.example/Acme/shop.git/"), SHOP, true],
  [git("https://git.example/acme/shop-config"), SHOP, false],
  [git("https://git.example/acme/shop"), "https://git.example/acme", false],
  [git("https://git.example.org/acme/shop"), SHOP, false],
  [git("https://git.example:8443/acme/shop"), SHOP, false],
  [git("/srv/git/shop.git"), "/srv/git/shop", true],
  [git(""), "/", false],
  [oci("registry.example:5000/shop:v1@sha256:abc"), "registry.example:5000/shop", true],
  [oci("registry.example/shop"), "oci://registry.example/shop", true],
  [oci("registry.example/shop-db:v1"), "registry.example/shop", false],
  [{ sourceType: "helm", helm: { repo: "oci://registry.example/charts" } }, "oci://registry.example/charts/", true],
  [{ ...oci("registry.example/shop"), ...git(SHOP) }, SHOP, false],
])("%j reads from %s: %s", (spec, repository, expected) => {
  expect(readsFrom({ spec } as any, [repository])).toBe(expected);
});

test("a password in --repo is dropped before anything can print it", async () => {
  expect(await resolveRepositories(["https://ci:secret@git.example/acme/shop"])).toEqual([SHOP]);
});
