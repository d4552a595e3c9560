import { GROUPS } from "../../configsync/names.ts";
import { shardSelector } from "../../configsync/shards.ts";
import type { Api } from "../../kube/api.ts";
import { hasCode, isTooLarge } from "../../kube/errors.ts";
import { list } from "../../kube/list.ts";
import { CRDS, keyOf, pathOf } from "../../kube/resource.ts";
import { crdNameOf, fieldSchema } from "../../kube/schema.ts";
import { messageOf, UserError } from "../../util/errors.ts";
import type { JsonObject } from "../../util/json.ts";
import { CLIENT_MANAGER } from "./metadata.ts";
import type { Extended, Write } from "./plan.ts";
import type { GroupName } from "./update-request.ts";

/** The requests for one group and its shards. */
export class GroupStore {
  readonly #api: () => Api;
  readonly #group: GroupName;
  #mayReadCrds = true;

  constructor(api: () => Api, group: GroupName) {
    this.#api = api;
    this.#group = group;
  }

  async read(name = this.#group.name): Promise<JsonObject | undefined> {
    try {
      return await this.#api().request({ path: pathOf(GROUPS, this.#group.namespace, name) });
    } catch (error) {
      if (hasCode(error, 404)) return undefined;
      throw error;
    }
  }

  /** Every group that is labelled as a shard of this one. */
  async listShards(): Promise<JsonObject[]> {
    const { namespace, name } = this.#group;
    const options = { namespace, labelSelector: shardSelector(name), pageSize: 50 };
    try {
      return (await list(this.#api(), GROUPS, options, (object) => object)).items;
    } catch (error) {
      // The CRD is missing, which the first write will say.
      if (hasCode(error, 404)) return [];
      throw this.#explainRefusal(error);
    }
  }

  async deleteShard(name: string): Promise<void> {
    try {
      await this.#api().request({ method: "DELETE", path: pathOf(GROUPS, this.#group.namespace, name) });
    } catch (error) {
      if (!hasCode(error, 404)) throw this.#explainRefusal(error);
    }
  }

  /** Not cached, since the CRD can be extended, or reverted by a Config Sync upgrade, between two calls. */
  async isExtended(): Promise<Extended> {
    if (!this.#mayReadCrds) return undefined;
    try {
      const crd = await this.#api().request({ path: pathOf(CRDS, undefined, crdNameOf(GROUPS)) });
      return fieldSchema(crd, GROUPS.version, "status", "observedGenerations", "reconciler") !== undefined;
    } catch (error) {
      if (!hasCode(error, 403, 404)) throw error;
      this.#mayReadCrds = !hasCode(error, 403);
      return undefined;
    }
  }

  /** Updates use a merge patch. Server-side apply would re-create a deleted group, and reject undeclared fields. */
  async write(name: string, { step, body }: Write): Promise<JsonObject> {
    const { namespace } = this.#group;
    const request = { body, query: { fieldManager: CLIENT_MANAGER } };
    try {
      if (step === "create") {
        return await this.#api().request({ ...request, method: "POST", path: pathOf(GROUPS, namespace) });
      }
      const path = pathOf(GROUPS, namespace, name, step === "spec" ? undefined : "status");
      const contentType = "application/merge-patch+json";
      return await this.#api().request({ ...request, method: "PATCH", path, contentType });
    } catch (error) {
      throw this.#explain(error, step);
    }
  }

  #explainRefusal(error: unknown): unknown {
    if (!hasCode(error, 403)) return error;
    const needs = `the shards of the inventory ${keyOf(this.#group)} need list and delete on ${crdNameOf(GROUPS)}`;
    return new UserError(`${needs}: ${messageOf(error)}`, { cause: error });
  }

  #explain(error: unknown, step: Write["step"]): unknown {
    const { namespace, name } = this.#group;
    let cause: string;
    if (isTooLarge(error))
      cause = `it is too large for this cluster's etcd (${messageOf(error)}); split it into several`;
    else if (step !== "create" || !hasCode(error, 404)) return error;
    else if (messageOf(error).startsWith("namespaces ")) cause = "its namespace does not exist; create it";
    else cause = `the cluster has no CRD ${crdNameOf(GROUPS)}; install Config Sync or kpt's ResourceGroup CRD`;
    return new UserError(`cannot write the inventory ${namespace}/${name}: ${cause}`, { cause: error });
  }
}
