import { asObject, asObjects, asString, type JsonObject } from "../util/json.ts";
import type { Api } from "./api.ts";
import { ApiError, hasCode, NotServedError } from "./errors.ts";
import { groupVersionPath, segment, type Resource } from "./resource.ts";

export interface Discovered extends Resource {
  readonly hasStatusSubresource: boolean;
}

/** Maps kinds to API resources. It queries one API group at a time, so a broken aggregated API affects no other. */
export class Discovery {
  readonly #api: Api;
  readonly #inFlight = new Map<string, Promise<JsonObject>>();

  constructor(api: Api) {
    this.#api = api;
  }

  /** Asks the server, and takes the most preferred version that has the kind. Throws `NotServedError` if none has. */
  async find(group: string, kind: string): Promise<Discovered> {
    let failure: unknown;
    for (const version of await this.#versions(group)) {
      try {
        const resources = asObjects((await this.#get(groupVersionPath(group, version))).resources);
        const found = resources.find((entry) => entry.kind === kind && !asString(entry.name).includes("/"));
        if (!found) continue;
        const plural = asString(found.name);
        const hasStatusSubresource = resources.some((entry) => entry.name === `${plural}/status`);
        return { group, version, kind, plural, namespaced: found.namespaced === true, hasStatusSubresource };
      } catch (error) {
        failure ??= error;
      }
    }
    throw failure ?? new NotServedError(group, kind);
  }

  async #versions(group: string): Promise<string[]> {
    if (group === "") return ["v1"];
    const found = await this.#get(`/apis/${segment(group)}`);
    const versions = [asObject(found.preferredVersion), ...asObjects(found.versions)];
    return [...new Set(versions.map(({ version }) => asString(version)))].filter(Boolean);
  }

  /** Concurrent lookups in one API group share a request. A 404 is returned as an empty document. */
  #get(path: string): Promise<JsonObject> {
    let reply = this.#inFlight.get(path);
    if (!reply) {
      reply = this.#api
        .request({ path, timeout: 20_000 })
        .then((document) => {
          // Treating any other reply as an empty API group would make the group's objects look deleted.
          if ("versions" in document || "resources" in document) return document;
          throw new ApiError(0, "BadReply", `${this.#api.server} did not answer with a discovery document`);
        })
        .catch((error: unknown) => {
          if (hasCode(error, 404)) return {};
          throw error;
        })
        .finally(() => this.#inFlight.delete(path));
      this.#inFlight.set(path, reply);
    }
    return reply;
  }
}
