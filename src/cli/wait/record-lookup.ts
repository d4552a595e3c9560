// What a sync's history says for one wait. Without the CRD or the right, it says nothing, and the wait goes on as ever.
import type PQueue from "p-queue";
import { Subject, type Observable } from "rxjs";
import { commitOf } from "../../configsync/sync.ts";
import { hasCaughtUp, readHistory } from "../../history/reader.ts";
import { recapOf, withCondition, type Recap } from "../../history/recap.ts";
import type { History, Rollout } from "../../history/record.ts";
import { HOW_TO_INSTALL } from "../../history/store.ts";
import type { Api } from "../../kube/api.ts";
import { hasCode } from "../../kube/errors.ts";
import type { Sync } from "../../stabilizing/sync.ts";
import { messageOf } from "../../util/errors.ts";
import { isSameCommit } from "./awaited-commit.ts";

const READ_TIMEOUT = 5000;
/** How soon a read that failed, or found the record behind, is made again. */
const READ_AGAIN_AFTER = 5000;

interface Reading {
  /** The rollout and the condition of the sync that it was made for. */
  readonly key: string;
  readonly done: boolean;
  readonly history?: History;
  /** Why there is no record to go by. */
  readonly problem?: string;
  readonly expired?: boolean;
}

export class RecordLookup {
  readonly #api: Api;
  readonly #reads: PQueue;
  readonly #changes = new Subject<void>();
  #reading: Reading | undefined;

  /** `reads` is shared by the syncs of a context, and limits how many records are read at once. */
  constructor(api: Api, reads: PQueue) {
    this.#api = api;
    this.#reads = reads;
  }

  /** Emits when `rolloutOf` may give another result. */
  get changes$(): Observable<void> {
    return this.#changes;
  }

  get problem(): string | undefined {
    return this.#reading?.problem;
  }

  /** The last rollout of a commit that the sync has left. It is `asking` while the record is read in the background. */
  rolloutOf(commit: string, sync: Sync): Rollout | "asking" | undefined {
    const { stabilizing } = sync;
    const key = JSON.stringify([sync.uid, commitOf(sync), stabilizing?.commit, stabilizing?.generation]);
    const known = this.#reading?.key === key ? this.#reading : undefined;
    if (!known || known.expired) this.#ask({ ...known, key, done: known !== undefined, expired: false }, sync);
    if (!known?.done) return "asking";
    return known.history && lastRolloutOf(commit, known.history, sync);
  }

  /** For a wait that is over. With `patient`, a record that is behind the condition gets a moment. */
  async conclude(
    commit: string | undefined,
    sync: Sync,
    patient: boolean,
    signal: AbortSignal,
  ): Promise<{ recap?: Recap; recorded?: Rollout }> {
    const read = (): Promise<History | undefined> => readHistory(this.#api, sync, patient, signal);
    const history = await this.#reads.add(read, { priority: 1 }).catch(() => undefined);
    if (!history) return {};
    return {
      recap: recapOf(history, sync),
      recorded: commit === undefined ? undefined : lastRolloutOf(commit, history, sync),
    };
  }

  #ask(asking: Reading, sync: Sync): void {
    this.#reading = asking;
    const replace = (old: Reading, reading: Reading): void => {
      if (this.#reading !== old) return;
      this.#reading = reading;
      this.#changes.next();
    };
    void this.#read(sync).then(({ final, ...result }) => {
      const answered = { key: asking.key, done: true, ...result };
      replace(asking, answered);
      if (!final) setTimeout(() => replace(answered, { ...answered, expired: true }), READ_AGAIN_AFTER).unref();
    });
  }

  async #read(sync: Sync): Promise<Pick<Reading, "history" | "problem"> & { final: boolean }> {
    try {
      const history = await this.#reads.add(() =>
        readHistory(this.#api, sync, true, AbortSignal.timeout(READ_TIMEOUT)),
      );
      if (!history) return { problem: "the sync has no history", final: true };
      const final = hasCaughtUp(history, sync);
      return { history, problem: final ? undefined : "the sync's history is behind its condition", final };
    } catch (error) {
      const problem = hasCode(error, 404) ? `history is not installed; run ${HOW_TO_INSTALL}` : messageOf(error);
      return { problem, final: hasCode(error, 403, 404) };
    }
  }
}

/** A record that is behind may lack the commit's last reason, or a whole later rollout of it, so it gives no answer. */
function lastRolloutOf(commit: string, history: History, sync: Sync): Rollout | undefined {
  if (!hasCaughtUp(history, sync)) return undefined;
  const { rollouts } = withCondition(history, sync);
  // Without a condition, nothing shows that the newest rollout was recorded to its end.
  return rollouts.slice(sync.stabilizing ? 0 : 1).find((rollout) => isSameCommit(commit, rollout.commit));
}
