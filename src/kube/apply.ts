import type { JsonObject } from "../util/json.ts";
import type { Api } from "./api.ts";
import { apiVersionOf, pathOf, type Identity, type Resource } from "./resource.ts";

export interface StatusPatch {
  readonly resource: Resource;
  /** The version that the patch was decided on. The server refuses it, with 409, if the object has changed since. */
  readonly target: Pick<Identity, "namespace" | "name" | "resourceVersion">;
  readonly status: JsonObject;
  readonly fieldManager: string;
}

/**
 * Server-side apply to `/status`, which never creates an object. It is forced, since an atomic list has one owner;
 * the version is what keeps it from undoing another writer.
 */
export function applyStatus(api: Api, patch: StatusPatch, signal?: AbortSignal): Promise<JsonObject> {
  const { resource, status, fieldManager } = patch;
  const { namespace, name, resourceVersion } = patch.target;
  return api.request({
    method: "PATCH",
    path: pathOf(resource, namespace, name, "status"),
    query: { fieldManager, force: "true" },
    contentType: "application/apply-patch+yaml",
    body: {
      apiVersion: apiVersionOf(resource),
      kind: resource.kind,
      metadata: { name, namespace, resourceVersion },
      status,
    },
    timeout: 20_000,
    signal,
  });
}
