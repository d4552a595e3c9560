import fc from "fast-check";
import { expect, test } from "vitest";
import { apiVersionOf, CRDS, identityOf, nameSelector, pathOf } from "./resource.ts";

const PODS = { group: "", version: "v1", kind: "Pod", plural: "pods", namespaced: true };

test.for([
  [pathOf(PODS), "/api/v1/pods"],
  [pathOf(PODS, ""), "/api/v1/pods"],
  [pathOf(PODS, "shop", "web", "status"), "/api/v1/namespaces/shop/pods/web/status"],
  [pathOf(CRDS, "shop", "a.b"), "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/a.b"],
  [pathOf(PODS, "shop", "a/b?c#d"), "/api/v1/namespaces/shop/pods/a%2Fb%3Fc%23d"],
])("%s", ([path, expected]) => expect(path).toBe(expected));

test("a name cannot cause path traversal", () => {
  const name = fc.oneof(fc.constantFrom(".", "..", "%2e%2e", "../secrets", "a\\b"), fc.string({ minLength: 1 }));
  fc.assert(
    fc.property(name, (text) => {
      const { pathname, search, hash } = new URL(pathOf(PODS, "shop", text), "https://cluster.example");
      expect(pathname).toMatch(/^\/api\/v1\/namespaces\/shop\/pods\/[^/]+$/);
      expect(search + hash).toBe("");
    }),
  );
});

test("a name cannot add a term to a field selector", () => {
  expect(nameSelector("a,b=c\\")).toBe("metadata.name=a\\,b\\=c\\\\");
});

test("the core group has a bare version, and a cluster-scoped object an empty namespace", () => {
  expect([PODS, CRDS].map(apiVersionOf)).toEqual(["v1", "apiextensions.k8s.io/v1"]);
  const metadata = { name: "a", uid: "u", resourceVersion: "7" };
  expect(identityOf({ metadata })).toEqual({ ...metadata, namespace: "" });
});
