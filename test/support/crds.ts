// Config Sync's three CRDs: small ones of our own, with the stock schema for each field that the product touches.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import type { Api, KubeObject } from "./api.ts";
import { conditionOf } from "./conditions.ts";
import { sharedPath } from "./shared.ts";
import { poll } from "./waiting.ts";

/** A folder holds the three files as Config Sync names them, such as `rootsync-crd.yaml`. */
export type CrdSource = "own" | "upstream" | { folder: string };

const string = { type: "string" };
const integer = { type: "integer" };
const time = { type: "string", format: "date-time" };
const nullableTime = { ...time, nullable: true };
const generation = { type: "integer", format: "int64", default: 0 };
const anything = { type: "object", "x-kubernetes-preserve-unknown-fields": true };
const array = (items: object) => ({ type: "array", items });
const strings = (...names: string[]) => Object.fromEntries(names.map((name) => [name, string]));

/** An object with these optional properties, and these required strings. */
function object(properties: object, ...required: string[]) {
  const schema = { type: "object", properties: { ...properties, ...strings(...required) } };
  return required.length > 0 ? { ...schema, required } : schema;
}

export interface CrdOptions {
  version?: string;
  scope?: "Namespaced" | "Cluster";
  /** The top-level properties. By default `spec` and `status`, holding anything. */
  properties?: object;
  /** Whether there is a status subresource. Default true. */
  status?: boolean;
  columns?: object[];
}

export function crd(group: string, kind: string, options: CrdOptions = {}): KubeObject {
  const { version = "v1", scope = "Namespaced", properties = { spec: anything, status: anything } } = options;
  const plural = `${kind.toLowerCase()}s`;
  const served = {
    name: version,
    served: true,
    storage: true,
    schema: { openAPIV3Schema: object(properties) },
    subresources: options.status === false ? undefined : { status: {} },
    additionalPrinterColumns: options.columns,
  };
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${plural}.${group}` },
    spec: { group, scope, names: { kind, plural }, versions: [served] },
  };
}

function syncCrd(kind: string): KubeObject {
  const resource = object({
    gvk: object({}, "group", "kind", "version"),
    ...strings("name", "namespace", "sourcePath"),
  });
  const problems = {
    commit: string,
    errors: array(object({ errorResources: array(resource) }, "code", "errorMessage")),
    errorSummary: object({ errorCountAfterTruncation: integer, totalCount: integer, truncated: { type: "boolean" } }),
  };
  const section = {
    ...problems,
    gitStatus: object({}, "branch", "dir", "repo", "revision"),
    helmStatus: object({}, "chart", "repo", "version"),
    ociStatus: object({}, "dir", "image"),
    lastUpdate: nullableTime,
  };
  const times = { lastTransitionTime: nullableTime, lastUpdateTime: nullableTime };
  const condition = { ...problems, ...times, ...strings("message", "reason"), errorSourceRefs: array(string) };
  const spec = object({
    sourceFormat: string,
    sourceType: { ...string, default: "git" },
    git: object(strings("branch", "dir", "period", "revision"), "auth", "repo"),
    oci: object(strings("dir", "period"), "auth", "image"),
    helm: object({ ...strings("period", "releaseName", "version"), values: anything }, "auth", "chart", "repo"),
    override: anything,
  });
  const status = object({
    ...strings("lastSyncedCommit", "reconciler"),
    observedGeneration: generation,
    conditions: array(object(condition, "status", "type")),
    source: object(section),
    rendering: object({ ...section, message: string }),
    sync: object(section),
  });
  const columns = ["Rendering", "Source", "Sync"].flatMap((name) => [
    { name: `${name}Commit`, type: "string", jsonPath: `.status.${name.toLowerCase()}.commit` },
    { name: `${name}ErrorCount`, type: "integer", jsonPath: `.status.${name.toLowerCase()}.errorSummary.totalCount` },
  ]);
  return crd("configsync.gke.io", kind, { version: "v1beta1", properties: { spec, status }, columns });
}

function groupCrd(): KubeObject {
  const identity = ["group", "kind", "name", "namespace"];
  const conditions = array(object({ lastTransitionTime: time, ...strings("message", "reason") }, "status", "type"));
  const entry = { conditions, ...strings("actuation", "reconcile", "sourceHash", "strategy") };
  const spec = object({
    resources: array(object({}, ...identity)),
    subgroups: array(object({}, "name", "namespace")),
  });
  const status = object({
    observedGeneration: generation,
    conditions,
    resourceStatuses: array(object(entry, ...identity, "status")),
    subgroupStatuses: array(object({ conditions }, "name", "namespace", "status")),
  });
  const columns = [
    { name: "Reconciling", type: "string", jsonPath: ".status.conditions[0].status" },
    { name: "Stalled", type: "string", jsonPath: ".status.conditions[1].status" },
    { name: "Age", type: "date", jsonPath: ".metadata.creationTimestamp" },
  ];
  return crd("kpt.dev", "ResourceGroup", { version: "v1alpha1", properties: { spec, status }, columns });
}

/** RootSync, RepoSync and ResourceGroup, as fresh copies. */
export function configSyncCrds(source: CrdSource = "own"): KubeObject[] {
  if (source === "own") return JSON.parse(JSON.stringify([syncCrd("RootSync"), syncCrd("RepoSync"), groupCrd()]));
  const folder = source === "upstream" ? sharedPath("upstream-crds") : source.folder;
  if (!folder) throw new Error("The upstream CRDs are not in ../shared/upstream-crds.");
  return ["rootsync", "reposync", "resourcegroup"].map((name) =>
    parse(readFileSync(join(folder, `${name}-crd.yaml`), "utf8")),
  );
}

/** The RolloutHistory CRD, as it is shipped. */
export function historyCrd(): KubeObject {
  return parse(readFileSync(new URL("../../manifests/history/crd.yaml", import.meta.url), "utf8"));
}

/** Creates a CRD and waits until it is served. */
export async function installCrd(api: Api, definition: KubeObject): Promise<void> {
  await api.apply(definition);
  await api.waitFor(definition, (current) => conditionOf(current, "Established")?.status === "True");
  const { group, names, versions } = definition.spec;
  const apiVersion = `${group}/${versions.find((version: any) => version.storage).name}`;
  const path = await api.collection({ apiVersion, kind: names.kind, metadata: {} });
  // The first request starts the kind's watch cache, which answers 429 until it is ready.
  await poll(`${names.kind} to be served`, () => api.request("GET", `${path}?resourceVersion=0`).catch(() => false));
}
