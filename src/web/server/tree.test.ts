import { expect, test } from "vitest";
import { ApiError } from "../../kube/errors.ts";
import { ownerKeyOf } from "./dependent.ts";
import { treeOf } from "./tree.ts";

const row = (name: string, more = {}): any => ({
  ...{ group: "apps", kind: "Deployment", namespace: "shop", name, status: "Current", message: "", children: [] },
  ...more,
});
const owned = (kind: string, name: string, owner: string, more = {}) => ({
  ...{ group: kind === "Pod" ? "" : "apps", kind, namespace: "shop", name, owners: [owner] },
  ...{ status: "Current", message: "", ...more },
});
const cacheOf =
  (dependents: any[], health = {}) =>
  (owner, { kind }): any => ({
    state: "ready",
    items: dependents.filter((each) => each.kind === kind && each.owners.includes(ownerKeyOf(owner))),
    ...health,
  });
/** The names on the path to each node, and a `!` if it is in the way. */
const paths = (nodes) => nodes.map(({ key, rank }) => key.replace(/[^>]*\//g, "") + (rank === undefined ? "" : "!"));

const FAILED = { status: "Failed", rank: 0, message: "0/1 ready; pod new-1 FailedMount: no such secret" };
const DEPENDENTS = [
  owned("ReplicaSet", "new", "apps/Deployment/web"),
  owned("Pod", "new-1", "apps/ReplicaSet/new", { status: "InProgress", message: "Pending" }),
  owned("ReplicaSet", "old", "apps/Deployment/web", { retired: true }),
  owned("Pod", "old-1", "apps/ReplicaSet/old", { status: "Terminating" }),
  owned("ReplicaSet", "older", "apps/Deployment/web", { retired: true }),
];

test("the path to a cause is marked, a retired ReplicaSet stays while it has Pods, and the Pod gets the verdict's cause", () => {
  const nodes = treeOf([row("web", FAILED)], new Set(), cacheOf(DEPENDENTS));
  expect(paths(nodes)).toEqual(["web!", "web>new!", "web>new>new-1!", "web>old", "web>old>old-1"]);
  expect(nodes[2].message).toBe("FailedMount: no such secret");
});

test("nothing under a healthy object is read until it is opened, and then nothing is in the way", () => {
  expect(treeOf([row("web")], new Set(), () => expect.unreachable())).toMatchObject([{ dependents: "unread" }]);
  const nodes = treeOf([row("web")], new Set(["apps/Deployment/shop/web"]), cacheOf(DEPENDENTS));
  expect(paths(nodes)).toEqual(["web", "web>new", "web>new>new-1", "web>old", "web>old>old-1"]);
});

test("what a failing watch last saw is left out, and the verdict's cause stands in", () => {
  const nodes = treeOf(
    [row("web", FAILED)],
    new Set(),
    cacheOf(DEPENDENTS, { error: new ApiError(500, "", "no etcd") }),
  );
  expect(paths(nodes)).toEqual(["web!", "web>new-1!"]);
  expect(nodes).toMatchObject([{ dependentsError: "The replicasets cannot be read: no etcd" }, { status: "" }]);
});

test("only the ten worst namespaces are read unasked, and the others still lead to their cause", () => {
  const rows = Array.from({ length: 12 }, (_, n) => row("web", { ...FAILED, namespace: `team-${n}`, rank: -n }));
  const nodes = treeOf(rows, new Set(["apps/Deployment/team-1/web"]), cacheOf([]));
  expect(nodes.filter(({ dependents }) => dependents === "unread")).toMatchObject([{ namespace: "team-0" }]);
  expect(nodes.filter(({ kind }) => kind === "Pod")).toMatchObject([{ namespace: "team-0", name: "new-1" }]);
});

test("an entry with no namespace, or a malformed one, starts no watch", () => {
  const rows = ["", "../.."].map((namespace) => row("web", { ...FAILED, namespace }));
  expect(treeOf(rows, new Set(), () => expect.unreachable())).toHaveLength(2);
});

test("a cluster-scoped resource leads to the workload that its verdict names, with the verdict's status", () => {
  const children = [{ ...row("web"), status: "Failed" }];
  const owner = row("main", { group: "shop.example", kind: "Store", namespace: "", rank: 0, children });
  const nodes = treeOf([owner], new Set(), cacheOf(DEPENDENTS.slice(0, 2)));
  expect(paths(nodes)).toEqual(["main!", "main>web!", "main>web>new!", "main>web>new>new-1!"]);
  expect(nodes[1].status).toBe("Failed");
});
