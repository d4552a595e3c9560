import { merge, type Observable } from "rxjs";
import type { Api } from "../../kube/api.ts";
import type { ApiError } from "../../kube/errors.ts";
import { silent } from "../../util/log.ts";
import { SyncInformers } from "../sync-informers.ts";
import type { SyncListing } from "../sync-listing.ts";
import { publishedReport } from "./published.ts";
import type { SyncReport } from "./sync-report.ts";

/** As `ClusterReports`, from a watch of the syncs alone. Its reports have no objects, and are never judged live. */
export class PublishedReports {
  readonly #informers: SyncInformers;

  constructor(api: Api, { scope, kinds }: SyncListing) {
    this.#informers = new SyncInformers(api, { ...scope, selector: scope.labels?.text, kinds, log: silent });
  }

  /** Emits when `reports` or `problem` may have changed. */
  get changes$(): Observable<unknown> {
    const informers = [...this.#informers.syncs.values()];
    return merge(...informers.flatMap(({ changes$, health$, errors$ }) => [changes$, health$, errors$]));
  }

  /** Why the reports may be out of date. */
  get problem(): ApiError | undefined {
    return [...this.#informers.watches()].find(({ outage }) => outage)?.outage;
  }

  /** Resolves when the first lists have arrived. */
  start(): Promise<void> {
    return this.#informers.startWithoutGroups();
  }

  stop(): void {
    this.#informers.stop();
  }

  reports(): SyncReport[] {
    const syncs = [...this.#informers.syncs.values()].flatMap((informer) => [...informer.values()]);
    return syncs.map((sync) => publishedReport({ namespace: sync.namespace, name: sync.name, sync, group: undefined }));
  }
}
