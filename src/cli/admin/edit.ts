import type { Api } from "../../kube/api.ts";
import { hasCode, retryAfterOf } from "../../kube/errors.ts";
import { identityOf, pathOf, type Resource } from "../../kube/resource.ts";
import { Backoff, DELAYS } from "../../util/backoff.ts";
import type { JsonObject } from "../../util/json.ts";
import { sleep } from "../../util/timers.ts";

/** Differs from the controller's field manager, so that a cleaned group does not look written by the controller. */
const ADMIN_MANAGER = "configsync.gke.io/stabilizer-admin";
const ATTEMPTS = 10;

export interface Edit {
  /** A merge patch. */
  readonly patch: JsonObject;
  /** What it adds or removes, in words. */
  readonly parts: readonly string[];
}

export interface Editor {
  readonly resource: Resource;
  readonly subresource?: string;
  readonly dryRun?: boolean;
  /** Undefined if the object needs no change. */
  decide(object: JsonObject): Edit | undefined;
}

/**
 * Patches an object with a resourceVersion precondition. After a conflict it reads the object and calls `decide` again.
 * Returns the edit that was made.
 */
export async function edit(api: Api, editor: Editor, object: JsonObject): Promise<Edit | undefined> {
  const { resource, subresource } = editor;
  const { namespace, name } = identityOf(object);
  const backoff = new Backoff(DELAYS.conflict);
  for (;;) {
    try {
      if (backoff.failures > 0) object = await api.request({ path: pathOf(resource, namespace, name) });
      const decided = editor.decide(object);
      if (!decided || editor.dryRun) return decided;
      await api.request({
        method: "PATCH",
        path: pathOf(resource, namespace, name, subresource),
        query: { fieldManager: ADMIN_MANAGER },
        contentType: "application/merge-patch+json",
        body: { ...decided.patch, metadata: { resourceVersion: identityOf(object).resourceVersion } },
      });
      return decided;
    } catch (error) {
      if (!hasCode(error, 409, 429) || backoff.failures + 1 === ATTEMPTS) throw error;
      await sleep(backoff.next(retryAfterOf(error)));
    }
  }
}
