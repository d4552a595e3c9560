import { distinctUntilChanged, map, merge, skip, startWith, type Observable } from "rxjs";
import { GROUPS } from "../configsync/names.ts";
import type { Api } from "../kube/api.ts";
import { Informer } from "../kube/cache/informer.ts";
import type { WatchHealth } from "../kube/cache/watch-health.ts";
import { STOCK_SCHEMA, type StatusSchema } from "../kube/conditions.ts";
import { CRDS, identityOf, nameSelector, type Identity, type Resource } from "../kube/resource.ts";
import { crdNameOf, fieldSchema, isKeyedByType } from "../kube/schema.ts";
import type { JsonObject } from "../util/json.ts";
import type { Log } from "../util/log.ts";

/** Watches the CRDs of the kinds that we write. One that cannot be read is assumed to be stock, which is always safe. */
export class Schemas {
  readonly #informers = new Map<Resource, Informer<Identity & StatusSchema>>();

  constructor(api: Api, resources: readonly Resource[], log: Log) {
    for (const resource of resources) {
      const fieldSelector = nameSelector(crdNameOf(resource));
      const parse = (crd: JsonObject): Identity & StatusSchema => ({ ...identityOf(crd), ...schemaOf(crd, resource) });
      this.#informers.set(resource, new Informer(api, { resource: CRDS, fieldSelector, parse, log }));
    }
  }

  /** Emits a kind each time that its schema changes. */
  get changes$(): Observable<Resource> {
    const streams = [...this.#informers].map(([resource, { changes$, health$ }]) =>
      // A CRD whose watch is blind counts as stock, so the watch's health matters too.
      merge(changes$, health$).pipe(
        startWith(undefined),
        map(() => this.of(resource)),
        distinctUntilChanged((a, b) => a.keyed === b.keyed && a.recordsGeneration === b.recordsGeneration),
        skip(1),
        map(() => resource),
      ),
    );
    return merge(...streams);
  }

  /** Resolves when each has been read, or has failed once. */
  async start(): Promise<void> {
    const started = [...this.#informers.values()].map((informer) => {
      informer.start();
      return informer.waitForList(() => true);
    });
    await Promise.all(started);
  }

  stop(): void {
    for (const informer of this.#informers.values()) informer.stop();
  }

  /** The health of the least healthy watch. They would all have the same labels in the metrics, so only one is reported. */
  health(): WatchHealth | undefined {
    const watches = [...this.#informers.values()].map(({ health }) => health);
    return watches.find(({ state }) => state !== "live") ?? watches[0];
  }

  of(resource: Resource): StatusSchema {
    const informer = this.#informers.get(resource);
    const known = informer?.health.state === "blind" ? undefined : informer?.get(nameOf(resource));
    return known ?? STOCK_SCHEMA;
  }

  /** Reads a CRD again, as when the server has refused a field that it seemed to declare. */
  async refresh(resource: Resource): Promise<void> {
    if (this.of(resource) !== STOCK_SCHEMA) await this.#informers.get(resource)?.readLive(nameOf(resource));
  }
}

function nameOf(resource: Resource): { namespace: string; name: string } {
  return { namespace: "", name: crdNameOf(resource) };
}

function schemaOf(crd: JsonObject, resource: Resource): StatusSchema {
  const field =
    resource === GROUPS ? ["observedGenerations", "resourceGroupController"] : ["conditions", "observedGeneration"];
  return {
    keyed: isKeyedByType(fieldSchema(crd, resource.version, "status", "conditions")),
    recordsGeneration: fieldSchema(crd, resource.version, "status", ...field) !== undefined,
  };
}
