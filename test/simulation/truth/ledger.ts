import type { Milestone } from "../coverage.ts";
import type { Name } from "../world/catalog.ts";

/** A commit under one generation of the sync. A failed fetch has an empty commit. */
export type RolloutId = `${string}@${number}`;

export const rolloutId = (commit: string, generation: number): RolloutId => `${commit}@${generation}`;

interface Deed {
  readonly rollout: RolloutId;
  /** The server's revision just after it was first done. Retries and re-syncs do not move it. */
  readonly revision: number;
}

/** What the reconciler has really done, whatever its statuses say. Only the checks read it. */
export class Ledger {
  /** The rollout that last applied or pruned each object. */
  readonly objects = new Map<Name, Deed & { readonly pruned: boolean }>();
  /** The rollout that the cluster and the group have been brought to in full, and the objects that it lists. */
  concluded: (Deed & { readonly members: readonly Name[] }) | undefined;
  /** Every rollout that has been concluded, whatever came after. */
  readonly everConcluded = new Set<RolloutId>();
  /** Rollouts that have failed, and have not been reported as mended. */
  readonly failing = new Set<RolloutId>();
  /** When a reconciler of each generation last wrote to the sync or the group. */
  readonly lastWrites = new Map<number, number>();
  /** When a reconciler last wrote to the sync. */
  syncWrittenAt = 0;
  /** The generations whose reconciler has published Syncing. */
  readonly announced = new Set<number>();
  /** When each generation began. */
  readonly specChanges = new Map<number, number>();
  /** Attempts in a row in which the reconciler lost a write to a conflict. */
  lostInARow = 0;
  readonly reached = new Set<Milestone>();

  /** The revision at which the reconciler came back to its present commit from another, if it did. */
  returnedAt: number | undefined;
  readonly #commits: string[] = [];

  fetched(commit: string, revision: number) {
    if (this.#commits.at(-1) === commit) return;
    this.returnedAt = this.#commits.includes(commit) ? revision : undefined;
    this.#commits.push(commit);
  }

  /** The reconciler has begun to write this rollout's inventory. */
  began(rollout: RolloutId) {
    if (this.concluded?.rollout !== rollout) this.concluded = undefined;
  }

  actuated(name: Name, rollout: RolloutId, revision: number, pruned: boolean) {
    if (pruned) this.reached.add("a prune");
    if (this.objects.get(name)?.rollout !== rollout) this.objects.set(name, { rollout, revision, pruned });
  }

  conclude(rollout: RolloutId, revision: number, entries: readonly { name: Name }[]) {
    this.everConcluded.add(rollout);
    const members = entries.map(({ name }) => name);
    this.concluded = { rollout, revision: this.concluded?.revision ?? revision, members };
  }
}
