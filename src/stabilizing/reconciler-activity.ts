import { isPreparing } from "../configsync/preparation.ts";
import { STABILIZING } from "./condition.ts";
import type { Sync } from "./sync.ts";

/** Config Sync reports on an apply every 5 s if anything has changed, so a longer time might never come. */
const QUIET_TIME = 3000;
/** Rendering or parsing that takes longer than this is unlikely to end just as we write. */
const LONGEST_PREPARATION = 2000;

/** Notices when someone else writes a sync's status. The first version that is seen counts as such a write. */
export class ReconcilerActivity {
  #version: string | undefined;
  #theirs = "";
  #lastWrite = 0;
  #preparingSince: number | undefined;
  #awaitingActuation = false;

  /** When the status will have been left alone for long enough that a write of ours is unlikely to conflict. */
  get quietAt(): number {
    return this.#lastWrite + QUIET_TIME;
  }

  /** When the run of writes with which the reconciler starts a commit can be taken to be over. */
  get preparedAt(): number {
    return (this.#preparingSince ?? -Infinity) + LONGEST_PREPARATION;
  }

  /** The reconciler ends an apply by writing the group's actuations, and writes the sync straight afterwards. */
  observeActuations(awaiting: boolean, now: number): void {
    if (this.#awaitingActuation && !awaiting) this.#lastWrite = now;
    this.#awaitingActuation = awaiting;
  }

  observe(sync: Sync, now: number): void {
    const { resourceVersion, status, conditions } = sync;
    // The clock may have been set back.
    this.#preparingSince = isPreparing(sync) ? Math.min(this.#preparingSince ?? now, now) : undefined;
    if (resourceVersion === this.#version) return;
    const theirs = JSON.stringify({ ...status, conditions: conditions.filter(({ type }) => type !== STABILIZING) });
    if (theirs !== this.#theirs) this.#lastWrite = now;
    this.#version = resourceVersion;
    this.#theirs = theirs;
  }
}
