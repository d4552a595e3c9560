import { expect, test } from "vitest";
import { scopeOf } from "./scope.ts";

const SYSTEM = "config-management-system";

test.for([
  [{ syncName: "a" }, {}, "RootSync", SYSTEM],
  [{}, { SYNC_NAME: "a", SCOPE: ":root" }, "RootSync", SYSTEM],
  [{}, { SYNC_NAME: "a", SCOPE: "shop" }, "RepoSync", "shop"],
  [{ syncName: "a", syncNamespace: "bank" }, { SYNC_NAME: "b", SCOPE: "shop" }, "RepoSync", "bank"],
  [{ syncName: "a", syncNamespace: SYSTEM }, {}, "RootSync", SYSTEM],
  [{ syncName: "a", syncNamespace: SYSTEM, syncKind: "RepoSync" }, {}, "RepoSync", SYSTEM],
] as const)("%j with %j is the sidecar of a %s in %s", ([flags, env, kind, namespace]) => {
  const confined = kind === "RepoSync";
  const scope = scopeOf(flags, env);
  expect(scope).toMatchObject({ sidecar: true, persistent: true, name: "a", kind, namespace, confined });
  expect([namespace, "other", ""].map((seen) => scope.access(namespace, seen))).toEqual([true, !confined, !confined]);
});

test("empty variables and an empty selector leave it standalone, over everything", () => {
  const scope = scopeOf({ selector: " " }, { SYNC_NAME: "", SCOPE: "" });
  expect(scope).toEqual({ sidecar: false, confined: false, access: expect.any(Function) });
});

test("a shard's selector is put in canonical form", () => {
  const { selector, selectsLabels } = scopeOf({ selector: "b, a == 1" }, {});
  expect([selector, selectsLabels({ a: "1", b: "" }), selectsLabels({ a: "1" })]).toEqual(["a=1,b", true, false]);
});

test.for([
  [[], [SYSTEM]],
  [["shop"], [SYSTEM, "shop"]],
  [["*"], [SYSTEM, "shop", "bank"]],
])("trusting %j, the groups of %j may read other namespaces", ([trustNamespace, seeing]) => {
  const { access } = scopeOf({ trustNamespace }, {});
  for (const seen of ["other", ""]) {
    expect([SYSTEM, "shop", "bank"].filter((group) => access(group, seen))).toEqual(seeing);
  }
  expect(access("bank", "bank")).toBe(true);
});

test.for([
  [{ syncNamespace: "shop" }, {}, /^--sync-namespace .* pass --sync-name/],
  [{ syncKind: "RootSync" }, {}, /^--sync-kind .* pass --sync-name/],
  [{}, { SCOPE: ":root" }, /^SCOPE .* set SYNC_NAME/],
  [{ syncName: "a", namespace: "shop" }, {}, /^--namespace is for standalone/],
  [{ selector: "a" }, { SYNC_NAME: "a" }, /^--selector is for standalone/],
  [{ syncName: "a", trustNamespace: ["*"] }, {}, /^--trust-namespace is for standalone/],
  [{ syncName: "" }, {}, /cannot be the name of a sync/],
  [{ syncName: "$(SYNC_NAME)" }, {}, /cannot be the name of a sync/],
  [{ syncName: "a" }, { SCOPE: "../shop" }, /^SCOPE is "..\/shop"/],
  [{ syncName: "a", syncKind: "RepoSync" }, { SCOPE: ":root" }, /pass --sync-namespace/],
] as const)("%j with %j is refused", ([flags, env, cause]) => expect(() => scopeOf(flags, env)).toThrow(cause));
