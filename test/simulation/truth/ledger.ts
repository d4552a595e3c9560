import type { Milestone } from "../coverage.ts";
import { serverNow } from "../virtual-time.ts";
import type { Name } from "../world/catalog.ts";

/** A commit under one generation of the sync. A failed fetch has an empty commit. */
export type RolloutId = `${string}@${number}`;

export const rolloutId = (commit: string, generation: number): RolloutId => `${commit}@${generation}`;

/** A longer time between two writes to the sync ends a run of them. */
const PAUSE = 8000;

interface Deed {
  readonly rollout: RolloutId;
  /** The server's revision just after it was first done. Retries and re-syncs do not move it. */
  readonly revision: number;
  readonly at: number;
}

export interface Actuation extends Deed {
  /** When the reconciler began the apply that did it. */
  readonly beganAt: number;
  readonly pruned: boolean;
  /** Whether it created the object or changed its spec. */
  readonly changed: boolean;
}

/** One attempt to apply a rollout. */
export interface Apply {
  readonly rollout: RolloutId;
  readonly declared: readonly Name[];
  /** The server's revision just after it changed each object's spec, or created the object. */
  readonly changed: Map<Name, number>;
  /** When the reconciler reported its end. */
  endedAt?: number;
}

/** What the reconciler has really done, whatever its statuses say. Only the checks read it. */
export class Ledger {
  /** The rollout that last applied or pruned each object. */
  readonly objects = new Map<Name, Actuation>();
  readonly applies: Apply[] = [];
  /** The rollout that the cluster and the group have been brought to in full, and the objects that it lists. */
  concluded: (Deed & { readonly members: readonly Name[] }) | undefined;
  /** The last conclusion, for as long as no other rollout has touched an object. */
  untouched: Ledger["concluded"];
  /** Every rollout that has been concluded, whatever came after. */
  readonly everConcluded = new Set<RolloutId>();
  /** Rollouts that have failed, and have not been reported as mended. */
  readonly failing = new Set<RolloutId>();
  /** The rollouts that have left out an object of an unknown kind. */
  readonly leftOut = new Set<RolloutId>();
  /** Every rollout for which Succeeded has been written. */
  readonly succeeded = new Set<RolloutId>();
  /** When a reconciler of each generation last wrote to the sync or the group. */
  readonly lastWrites = new Map<number, number>();
  /** When the reconciler's latest run of writes to the sync began, and when it last wrote. */
  readonly syncWrites = { first: 0, last: 0 };
  /** The generations whose reconciler has published Syncing. */
  readonly announced = new Set<number>();
  /** When each generation began. */
  readonly specChanges = new Map<number, number>();
  /** Since when the controller has been free of faults. */
  calmSince = 0;
  /** By when the controller's present process had listed the objects. */
  listedAt = 0;
  /** Attempts in a row in which the reconciler lost a write to a conflict. */
  lostInARow = 0;
  readonly reached = new Set<Milestone>();
  /** Is told when the inventory client has broken one of its own promises. */
  broke = (detail: string): void => void detail;

  /** The revision at which the reconciler came back to its present commit from another, if it did. */
  returnedAt: number | undefined;
  /** When the reconciler fetched its present commit. */
  fetchedAt = 0;
  readonly #commits: string[] = [];
  #applying: { readonly rollout: RolloutId; readonly beganAt: number } | undefined;

  fetched(commit: string, revision: number) {
    if (this.#commits.at(-1) === commit) return;
    this.returnedAt = this.#commits.includes(commit) ? revision : undefined;
    this.fetchedAt = serverNow();
    this.#commits.push(commit);
  }

  wroteSync() {
    if (serverNow() > this.syncWrites.last + PAUSE) this.syncWrites.first = serverNow();
    this.syncWrites.last = serverNow();
  }

  /** The reconciler has begun to write this rollout's inventory. */
  began(rollout: RolloutId, declared: readonly Name[]) {
    this.applies.push({ rollout, declared, changed: new Map() });
    if (this.concluded?.rollout !== rollout) this.concluded = undefined;
    if (this.#applying?.rollout !== rollout) this.#applying = { rollout, beganAt: serverNow() };
  }

  applied(name: Name, rollout: RolloutId, revision: number, changed: boolean) {
    if (changed) this.applies.at(-1)!.changed.set(name, revision);
    this.#record(name, { rollout, revision, pruned: false, changed });
  }

  pruned(name: Name, rollout: RolloutId, revision: number) {
    this.reached.add("a prune");
    this.#record(name, { rollout, revision, pruned: true, changed: false });
  }

  #record(name: Name, actuation: Omit<Actuation, "at" | "beganAt">) {
    if (this.untouched?.rollout !== actuation.rollout) this.untouched = undefined;
    if (this.objects.get(name)?.rollout === actuation.rollout) return;
    this.objects.set(name, { ...actuation, at: serverNow(), beganAt: this.#applying!.beganAt });
  }

  conclude(rollout: RolloutId, revision: number, entries: readonly { name: Name }[]) {
    this.everConcluded.add(rollout);
    const members = entries.map(({ name }) => name);
    this.concluded = { revision, at: serverNow(), ...this.concluded, rollout, members };
    this.untouched = this.concluded;
  }
}
