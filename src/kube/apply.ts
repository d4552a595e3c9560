import type { JsonObject } from "../util/json.ts";
import type { Api } from "./api.ts";
import { apiVersionOf, pathOf, type Identity, type Resource } from "./resource.ts";

export interface StatusPatch {
  readonly resource: Resource;
  /** The version that the patch was computed from. The server answers 409 if the object has changed since. */
  readonly target: Pick<Identity, "namespace" | "name" | "resourceVersion">;
  readonly status: JsonObject;
  readonly fieldManager: string;
}

/**
 * Server-side apply to `/status`, which never creates an object. It uses `force`, since an atomic list can have only
 * one field manager. The resourceVersion precondition keeps it from overwriting another writer's change.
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
