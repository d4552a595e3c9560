// Reads the documents in which an API server says what it serves.
import { asObject, asObjects, asString, type JsonObject } from "../util/json.ts";
import type { Api } from "./api.ts";
import { ApiError, hasCode } from "./errors.ts";
import { groupVersionPath, segment, type Resource } from "./resource.ts";

export interface Discovered extends Resource {
  readonly hasStatusSubresource: boolean;
}

export interface GroupVersion {
  readonly version: string;
  /** Undefined if the index does not have them: on a server before 1.27, and for an aggregated API that is down. */
  readonly kinds: ReadonlyMap<string, Discovered> | undefined;
}

/** Each API group but the core group, with its versions in order of preference. */
export type Index = ReadonlyMap<string, readonly GroupVersion[]>;

const TIMEOUT = 20_000;
const aggregated = (version: string): string =>
  `application/json;g=apidiscovery.k8s.io;v=${version};as=APIGroupDiscoveryList`;
const ACCEPT_INDEX = `${aggregated("v2")},${aggregated("v2beta1")},application/json`;

/** Reads `/apis`, as aggregated discovery if the server has that. It answers from memory, whatever API is down. */
export async function readIndex(api: Api): Promise<Index> {
  const index = new Map<string, GroupVersion[]>();
  const onItem = ({ metadata, versions }: JsonObject): void => {
    const group = asString(asObject(metadata).name);
    const listed = asObjects(versions).map((entry) => aggregatedVersion(group, entry));
    if (group) index.set(group, listed);
  };
  const document = await api.request({ path: "/apis", accept: ACCEPT_INDEX, onItem, timeout: TIMEOUT });
  asObjects(document.items).forEach(onItem);
  for (const group of asObjects(document.groups)) index.set(asString(group.name), versionsOf(group));
  if (index.size === 0) throw badReply(api);
  return index;
}

/** Empty if there is no such group. */
export async function readVersions(api: Api, group: string): Promise<GroupVersion[]> {
  return versionsOf(await readDocument(api, `/apis/${segment(group)}`, "versions"));
}

/** Empty if there is no such version. */
export async function readKinds(api: Api, group: string, version: string): Promise<Map<string, Discovered>> {
  const resources = asObjects((await readDocument(api, groupVersionPath(group, version), "resources")).resources);
  const names = new Set(resources.map(({ name }) => name));
  return byKind(
    resources
      .filter(({ name }) => !asString(name).includes("/"))
      .map(({ kind, name, namespaced }) => ({
        ...{ group, version, kind: asString(kind), plural: asString(name) },
        namespaced: namespaced === true,
        hasStatusSubresource: names.has(`${asString(name)}/status`),
      })),
  );
}

function aggregatedVersion(group: string, entry: JsonObject): GroupVersion {
  const version = asString(entry.version);
  if (entry.freshness !== "Current") return { version, kinds: undefined };
  const resources = asObjects(entry.resources).map(({ resource, responseKind, scope, subresources }) => ({
    ...{ group, version, kind: asString(asObject(responseKind).kind), plural: asString(resource) },
    namespaced: scope === "Namespaced",
    hasStatusSubresource: asObjects(subresources).some(({ subresource }) => subresource === "status"),
  }));
  return { version, kinds: byKind(resources) };
}

/** If several resources have one kind, the first is taken. */
function byKind(resources: readonly Discovered[]): Map<string, Discovered> {
  return new Map(resources.toReversed().map((resource) => [resource.kind, resource]));
}

function versionsOf({ preferredVersion, versions }: JsonObject): GroupVersion[] {
  const names = [asObject(preferredVersion), ...asObjects(versions)].map(({ version }) => asString(version));
  return [...new Set(names)].filter(Boolean).map((version) => ({ version, kinds: undefined }));
}

/** A 404 is returned as an empty document. */
async function readDocument(api: Api, path: string, field: string): Promise<JsonObject> {
  try {
    const document = await api.request({ path, timeout: TIMEOUT });
    if (field in document) return document;
  } catch (error) {
    if (hasCode(error, 404)) return {};
    throw error;
  }
  throw badReply(api);
}

/** Treating such a reply as an empty document would make objects look deleted. */
function badReply(api: Api): ApiError {
  return new ApiError(0, "BadReply", `${api.server} did not answer with a discovery document`);
}
