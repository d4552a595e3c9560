import { UNRESTRICTED } from "../../inventory/access.ts";
import type { Judging } from "../../inventory/objects/object-store.ts";
import type { Api } from "../../kube/api.ts";
import type { Mirror, Named } from "../../kube/mirror.ts";
import { keyOf } from "../../kube/resource.ts";
import type { Sight } from "../../kube/sight.ts";
import { Engine } from "../../service/engine.ts";
import { Registry } from "../../service/registry.ts";
import type { Sync } from "../../stabilizing/sync.ts";
import { silent } from "../../util/log.ts";
import type { Finding } from "../report/finding.ts";
import { Follower, type FollowOptions } from "./follower.ts";
import type { Survey } from "./survey.ts";
import { extractTraits } from "./traits.ts";
import { LATE, until } from "./until.ts";

export interface WatchOptions extends FollowOptions {
  readonly judging: Omit<Judging, "extract">;
}

/** How long a report waits for the causes of its problems. */
const CAUSE_PATIENCE = 3000;

/** Findings for every sync and group in one scope of one cluster, kept up to date by watches. It never writes. */
export class ClusterWatch {
  /** Called after each change, before the next one is taken in. */
  readonly listeners = new Set<() => void>();
  readonly #registry: Registry;
  readonly #engine: Engine;
  readonly #options: WatchOptions;
  /** By namespace and name, then by the uid of the sync or of the lone group. */
  readonly #followers = new Map<string, Map<string, Follower>>();
  /** Watches that have met something other than a refusal. */
  readonly #excused = new Set<Sight>();

  constructor(api: Api, { scope, kinds }: Survey, options: WatchOptions) {
    this.#options = options;
    this.#registry = new Registry(api, { ...scope, log: silent });
    for (const [kind, mirror] of this.#registry.syncs) {
      if (kinds.includes(kind)) continue;
      mirror.stop();
      this.#registry.syncs.delete(kind);
    }
    this.#engine = new Engine(api, this.#registry, {
      ...{ access: UNRESTRICTED, confined: false, causeDelay: 0, log: silent },
      judging: { ...options.judging, extract: extractTraits },
    });
  }

  /** Resolves when the first lists are in. */
  async start(): Promise<void> {
    await this.#registry.start();
    const mirrors = [...this.#registry.syncs.values(), this.#registry.groups.main];
    const updateAll = (): void => {
      for (const { sight } of mirrors) {
        if (sight.state === "live" || (sight.error && sight.error.code !== 403)) this.#excused.add(sight);
      }
      const names = new Map(mirrors.flatMap((mirror) => [...mirror.values()].map((named) => [keyOf(named), named])));
      for (const named of names.values()) this.#assess(named);
      this.#announce();
    };
    for (const mirror of mirrors) {
      mirror.changes.subscribe((named) => this.#update(named));
      // A live verdict rests on the state of these watches too.
      mirror.health.subscribe(updateAll);
    }
    updateAll();
  }

  stop(): void {
    for (const follower of this.#all()) follower.close();
    this.#followers.clear();
    this.#registry.stop();
  }

  findings(): Finding[] {
    return this.#all().flatMap(({ finding }) => finding ?? []);
  }

  /** Why what we know may be out of date. An expired version is routine, and a blind kind shows in its objects. */
  get problem(): string | undefined {
    const objects = [...this.#engine.objects.sights()].filter(({ state }) => state === "broken");
    return [...this.#registry.sights(), ...objects].find(({ error }) => error && error.code !== 410)?.problem;
  }

  /** A watch that was refused from the first. After an outage, a server refuses all until it has read its roles. */
  get refusal(): string | undefined {
    const mirrors = [...this.#registry.syncs.values(), this.#registry.groups.main];
    const sight = mirrors.find(({ sight }) => sight.error?.code === 403 && !this.#excused.has(sight))?.sight;
    return sight && `forbidden to watch ${sight.subject}; ask for list and watch on it`;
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
    const complete = (): boolean => this.findings().every(({ lacks }) => !lacks);
    await this.when(complete, Math.min(latest, Date.now() + CAUSE_PATIENCE));
  }

  /** Reads these syncs again and assesses them, since no lock ties a verdict of ours to the sync as it is stored. */
  async confirm(findings: readonly Finding[]): Promise<void> {
    const mirrors = [...this.#registry.syncs.values()];
    const reads = findings.flatMap((finding) =>
      mirrors
        .filter(({ resource }) => !finding.sync || finding.sync.kind === resource.kind)
        .map((mirror) => mirror.refresh(finding)),
    );
    await Promise.all(reads);
    // A lone group stands in for its sync, and only the present inventory can show that a selection is empty.
    const decisive = findings.filter(({ sync, mismatch }) => !sync || mismatch);
    await Promise.all(decisive.map((finding) => this.#registry.groups.main.refresh(finding)));
  }

  #all(): Follower[] {
    return [...this.#followers.values()].flatMap((followers) => [...followers.values()]);
  }

  #update(named: Named): void {
    this.#assess(named);
    this.#announce();
  }

  #announce(): void {
    for (const listener of [...this.listeners]) listener();
  }

  #assess({ namespace, name }: Named): void {
    const named = { namespace, name };
    const group = this.#registry.groups.main.get(named);
    const owners = new Map<string, Mirror<Sync> | undefined>();
    for (const mirror of this.#registry.syncs.values()) {
      const sync = mirror.get(named);
      if (sync) owners.set(sync.uid, mirror);
    }
    if (group && owners.size === 0) owners.set(group.uid, undefined);

    const before = this.#followers.get(keyOf(named));
    const followers = new Map<string, Follower>();
    for (const [uid, mirror] of owners) {
      const follower = before?.get(uid) ?? new Follower(this.#engine, mirror, this.#options, () => this.#update(named));
      followers.set(uid, follower);
      follower.update({ ...named, sync: mirror?.get(named), group }, Date.now());
    }
    for (const [uid, follower] of before ?? []) if (!followers.has(uid)) follower.close();
    if (followers.size > 0) this.#followers.set(keyOf(named), followers);
    else this.#followers.delete(keyOf(named));
  }
}
