import { UNRESTRICTED } from "../../inventory/access.ts";
import type { StatusOptions } from "../../inventory/status-watcher/status-watcher.ts";
import type { Api } from "../../kube/api.ts";
import type { Informer, NamespacedName } from "../../kube/cache/informer.ts";
import { keyOf } from "../../kube/resource.ts";
import type { WatchHealth } from "../../kube/cache/watch-health.ts";
import { Engine } from "../engine.ts";
import { SyncInformers } from "../sync-informers.ts";
import type { Sync } from "../../stabilizing/sync.ts";
import { silent } from "../../util/log.ts";
import type { SyncReport } from "./sync-report.ts";
import { SyncReporter, type FollowOptions } from "./sync-reporter.ts";
import type { SyncListing } from "../sync-listing.ts";
import { extractExtraFields } from "./extra-fields.ts";
import { LATE, until } from "../../util/until.ts";

export interface WatchOptions extends FollowOptions {
  readonly statusOptions: Omit<StatusOptions, "extract">;
}

/** How long a report waits for the causes of its problems. */
const CAUSE_TIMEOUT = 3000;

/** Findings for every sync and group in one scope of one cluster, kept up to date by watches. It never writes. */
export class ClusterReports {
  /** Called after each change, before the next one is taken in. */
  readonly listeners = new Set<() => void>();
  readonly #informers: SyncInformers;
  readonly #engine: Engine;
  readonly #options: WatchOptions;
  /** By namespace and name, then by the uid of the sync or of the lone group. */
  readonly #followers = new Map<string, Map<string, SyncReporter>>();
  /** Watches that have met something other than a refusal. */
  readonly #excused = new Set<WatchHealth>();

  constructor(api: Api, { scope, kinds }: SyncListing, options: WatchOptions) {
    this.#options = options;
    this.#informers = new SyncInformers(api, { ...scope, log: silent });
    for (const [kind, informer] of this.#informers.syncs) {
      if (kinds.includes(kind)) continue;
      informer.stop();
      this.#informers.syncs.delete(kind);
    }
    this.#engine = new Engine(api, this.#informers, {
      ...{ access: UNRESTRICTED, confined: false, causeDelay: 0, log: silent },
      statusOptions: { ...options.statusOptions, extract: extractExtraFields },
    });
  }

  /** Resolves when the first lists are in. */
  async start(): Promise<void> {
    await this.#informers.start();
    const informers = [...this.#informers.syncs.values(), this.#informers.groups.main];
    const updateAll = (): void => {
      for (const { health } of informers) {
        if (health.state === "live" || (health.error && health.error.code !== 403)) this.#excused.add(health);
      }
      const names = new Map(
        informers.flatMap((informer) => [...informer.values()].map((named) => [keyOf(named), named])),
      );
      for (const named of names.values()) this.#assess(named);
      this.#announce();
    };
    for (const informer of informers) {
      informer.changes$.subscribe((named) => this.#update(named));
      // A live verdict rests on the state of these watches too.
      informer.health$.subscribe(updateAll);
    }
    updateAll();
  }

  stop(): void {
    for (const follower of this.#all()) follower.close();
    this.#followers.clear();
    this.#informers.stop();
  }

  reports(): SyncReport[] {
    return this.#all().flatMap(({ report }) => report ?? []);
  }

  /** Why what we know may be out of date. An expired version is routine, and a blind kind shows in its objects. */
  get problem(): string | undefined {
    const objects = [...this.#engine.objects.watches()].filter(({ state }) => state === "broken");
    return [...this.#informers.watches(), ...objects].find(({ error }) => error && error.code !== 410)?.problem;
  }

  /** A watch that was refused from the first. After an outage, a server refuses all until it has read its roles. */
  get refusal(): string | undefined {
    const informers = [...this.#informers.syncs.values(), this.#informers.groups.main];
    const health = informers.find(({ health }) => health.error?.code === 403 && !this.#excused.has(health))?.health;
    return health && `forbidden to watch ${health.kind}; ask for list and watch on it`;
  }

  /** Resolves with whether the test came to hold by then. */
  async when(test: () => boolean, time: number): Promise<boolean> {
    let listener = (): void => {};
    const holds = new Promise<void>((resolve) => (listener = () => void (test() && resolve())));
    this.listeners.add(listener);
    listener();
    const result = await until(time, holds);
    this.listeners.delete(listener);
    return result !== LATE;
  }

  /** Gives the causes of the present problems a moment to come in. */
  async awaitCauses(latest = Infinity): Promise<void> {
    const complete = (): boolean => this.reports().every(({ lacks }) => !lacks);
    await this.when(complete, Math.min(latest, Date.now() + CAUSE_TIMEOUT));
  }

  /** Reads these syncs again and assesses them, since no lock ties a verdict of ours to the sync as it is stored. */
  async confirm(reports: readonly SyncReport[]): Promise<void> {
    const informers = [...this.#informers.syncs.values()];
    const reads = reports.flatMap((report) =>
      informers
        .filter(({ resource }) => !report.sync || report.sync.kind === resource.kind)
        .map((informer) => informer.readLive(report)),
    );
    await Promise.all(reads);
    // A lone group stands in for its sync, and only the present inventory can show that a selection is empty.
    const decisive = reports.filter(({ sync, mismatch }) => !sync || mismatch);
    await Promise.all(decisive.map((report) => this.#informers.groups.main.readLive(report)));
  }

  #all(): SyncReporter[] {
    return [...this.#followers.values()].flatMap((followers) => [...followers.values()]);
  }

  #update(named: NamespacedName): void {
    this.#assess(named);
    this.#announce();
  }

  #announce(): void {
    for (const listener of [...this.listeners]) listener();
  }

  #assess({ namespace, name }: NamespacedName): void {
    const named = { namespace, name };
    const group = this.#informers.groups.main.get(named);
    const owners = new Map<string, Informer<Sync> | undefined>();
    for (const informer of this.#informers.syncs.values()) {
      const sync = informer.get(named);
      if (sync) owners.set(sync.uid, informer);
    }
    if (group && owners.size === 0) owners.set(group.uid, undefined);

    const before = this.#followers.get(keyOf(named));
    const followers = new Map<string, SyncReporter>();
    for (const [uid, informer] of owners) {
      const follower =
        before?.get(uid) ?? new SyncReporter(this.#engine, informer, this.#options, () => this.#update(named));
      followers.set(uid, follower);
      follower.update({ ...named, sync: informer?.get(named), group }, Date.now());
    }
    for (const [uid, follower] of before ?? []) if (!followers.has(uid)) follower.close();
    if (followers.size > 0) this.#followers.set(keyOf(named), followers);
    else this.#followers.delete(keyOf(named));
  }
}
