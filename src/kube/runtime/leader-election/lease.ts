import { asNumber, asObject, asString, type JsonObject } from "../../../util/json.ts";
import type { Api } from "../../api.ts";
import { hasCode } from "../../errors.ts";
import { apiVersionOf, pathOf, type NamespacedName, type Resource } from "../../resource.ts";

const LEASES: Resource = {
  group: "coordination.k8s.io",
  version: "v1",
  kind: "Lease",
  plural: "leases",
  namespaced: true,
};

/** Short enough that a request which hangs leaves time for another before the leader must stop. */
const TIMEOUT = 4000;

export interface Lease {
  /** Empty if it is free. */
  readonly holder: string;
  /** How long the Lease is valid after each renewal, in milliseconds. */
  readonly duration: number;
  readonly object: JsonObject;
}

/** Reads and writes one Lease. Updates carry a resourceVersion, so the loser of a race gets a 409. */
export class LeaseStore {
  readonly named: NamespacedName;
  readonly #api: Api;

  constructor(api: Api, named: NamespacedName) {
    this.#api = api;
    this.named = named;
  }

  async read(): Promise<Lease | undefined> {
    try {
      const path = pathOf(LEASES, this.named.namespace, this.named.name);
      // A replica that is stopping waits for this read.
      return parseLease(await this.#api.request({ path, timeout: TIMEOUT, timeoutIncludesLogin: true }));
    } catch (error) {
      if (hasCode(error, 404)) return undefined;
      throw error;
    }
  }

  /** Acquires or renews the Lease. An empty holder releases it. */
  async write(previous: Lease | undefined, holder: string, duration: number): Promise<Lease> {
    const { namespace, name } = this.named;
    const old = asObject(previous?.object.spec);
    // A MicroTime has six fractional digits.
    const now = new Date(this.#api.clock.now()).toISOString().replace("Z", "000Z");
    const transitions = previous ? (asNumber(old.leaseTransitions) ?? 0) + 1 : 0;
    const spec = {
      ...old,
      ...(holder && holder !== previous?.holder && { acquireTime: now, leaseTransitions: transitions }),
      holderIdentity: holder,
      leaseDurationSeconds: duration / 1000,
      renewTime: now,
    };
    const blank = { apiVersion: apiVersionOf(LEASES), kind: LEASES.kind, metadata: { namespace, name } };
    const reply = await this.#api.request({
      method: previous ? "PUT" : "POST",
      path: pathOf(LEASES, namespace, previous && name),
      body: { ...(previous?.object ?? blank), spec },
      timeout: TIMEOUT,
    });
    return parseLease(reply);
  }
}

function parseLease(object: JsonObject): Lease {
  const spec = asObject(object.spec);
  return { holder: asString(spec.holderIdentity), duration: (asNumber(spec.leaseDurationSeconds) ?? 0) * 1000, object };
}
