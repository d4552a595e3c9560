// Rule files in each form and encoding that users may have, and objects for them to judge.
import { resource } from "../../support/index.ts";
import { database, SHOP } from "../cluster.ts";

const LIST = `# Each key, a rule for a whole group, and the extensions of CEL.
- apiVersion: example.com/v1beta1
  kind: Database
  inProgress: "!has(status.phase)"
  failed: status.phase.lowerAscii() == 'broken'
  current: >-
    status.phase.matches('^On(line)?$') &&
    status.?readyReplicas.orValue(0) >= spec.replicas
- apiVersion: example.com/v1
  failed: base64.encode(bytes(status.zones[0])) == 'bm9uZQ=='
  current: sets.contains(status.zones, ['a', 'b']) && status.zones.all(zone, zone != 'é')
`;

const KUSTOMIZATION = `apiVersion: v1
kind: Namespace
metadata:
  name: shop
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: shop
spec:
  interval: 10m
  healthCheckExprs:
    - apiVersion: example.com/v1
      kind: Database
      failed: status.phase == 'Broken'
      current: status.phase == 'Online'
`;

const asOnWindows = (text: string) => `\uFEFF${text.replaceAll("\n", "\r\n")}`;

export const RULE_FILES = {
  "list.yaml": LIST,
  "list-bom-crlf.yaml": asOnWindows(LIST),
  "list-bom-utf16.yaml": Buffer.from(asOnWindows(LIST), "utf16le"),
  "list.json": `${JSON.stringify([{ apiVersion: "example.com/v1", kind: "Database", current: "spec.replicas > 2" }])}\n`,
  "kustomization.yaml": KUSTOMIZATION,
  "kustomization-bom-crlf.yaml": asOnWindows(KUSTOMIZATION),
  "none.yaml": "[]\n",
};

const withStatus = (name: string, status: object) =>
  database(name, { metadata: { generation: 2 }, spec: { replicas: 2 }, status });
const cache = (name: string, zones: string[]) => resource("example.com/v1", "Cache", SHOP, name, { status: { zones } });

export const OBJECTS = [
  withStatus("new", {}),
  withStatus("broken", { phase: "Broken" }),
  withStatus("online", { phase: "Online", readyReplicas: 2 }),
  withStatus("short-of-replicas", { phase: "Online" }),
  withStatus("behind", { observedGeneration: 1, phase: "Online", readyReplicas: 2 }),
  database("ignored", { metadata: { annotations: { "config-sync-stabilizer/ignore": "true" } } }),
  cache("spread", ["a", "b"]),
  cache("in-one-zone", ["a"]),
  cache("in-an-accented-zone", ["a", "b", "é"]),
  cache("nowhere", ["none"]),
  cache("unreadable", []),
  resource("v1", "ConfigMap", SHOP, "settings"),
  resource("v1", "PersistentVolume", undefined, "lost", { status: { phase: "Failed" } }),
];
