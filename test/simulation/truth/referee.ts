import type { Write } from "../cluster/connection.ts";
import { isInStep, isMerging } from "../cluster/inventory.ts";
import { conditionOf, GROUP, SYNC, type Ref } from "../cluster/kinds.ts";
import type { Store } from "../cluster/store.ts";
import type { Milestone } from "../coverage.ts";
import { elapsed } from "../virtual-time.ts";
import { isTrue } from "../world/dialects.ts";
import type { Truth } from "./clocks.ts";
import { falsehoodOf } from "./endings.ts";
import { rolloutId, type Ledger, type RolloutId } from "./ledger.ts";
import { tardinessOf } from "./promptness.ts";
import { wrongCondition, wrongGroupStatus } from "./rest.ts";
import { appliedWithinSecond, outlivedGenerations } from "./windows.ts";
import { breachOfGroup, breachOfSync, isSameRollout, type Breach, type Promised } from "./writes.ts";

export interface Violation {
  readonly promise: Promised;
  readonly detail: string;
  /** Milliseconds into the history. */
  readonly at: number;
}

const ENDINGS = ["Succeeded", "Failed", "Blocked"];
/** More lost attempts in a row than a history's own faults and changes can cause. */
const STARVED = 20;
/** 10 s, on a clock that may be catching up with the server's by 1%. */
const MESSAGE_INTERVAL = 9900;

/** Judges the controller by the contract. It shares no code with it, and knows what really happened. */
export class Referee {
  /** The first one. */
  violation: Violation | undefined;
  /** The first news that was late. It does not end the history, so that it cannot hide a broken promise. */
  lateNews: Violation | undefined;
  readonly #truth: Truth;
  readonly #store: Store;
  readonly #ledger: Ledger;
  readonly #keepsGroup: boolean;
  #silence: { readonly of: readonly Ref[]; readonly when: string } | undefined;
  #rewordedAt = -Infinity;
  /** The last rollout that was said to have inherited a failure. */
  #inheritor: RolloutId | undefined;

  constructor(truth: Truth, keepsGroup: boolean) {
    this.#keepsGroup = keepsGroup;
    this.#truth = truth;
    this.#store = truth.store;
    this.#ledger = truth.ledger;
    this.#ledger.broke = (detail) => this.report(["broken inventory", detail]);
  }

  report(breach: Breach | undefined) {
    if (!breach) return;
    const [promise, detail] = breach;
    this[promise === "late news" ? "lateNews" : "violation"] ??= { promise, detail, at: elapsed() };
  }

  /** From now on, even a patch that is refused is one too many. */
  expectSilence(of: readonly Ref[], when: string) {
    this.#silence = { of, when };
  }

  sent(ref: Ref) {
    if (this.#silence?.of.some(({ kind }) => kind === ref.kind))
      this.report(["needless write", `the ${ref.kind} is patched ${this.#silence.when}`]);
  }

  written(write: Write) {
    const { reached } = this.#ledger;
    if (write.ref.kind === GROUP.kind) {
      reached.add(write.ref === GROUP ? "wrote the group" : "wrote a shard");
      return this.report(this.#keepsGroup ? breachOfGroup(write) : ["undone field", "the group is another's to keep"]);
    }
    this.report(breachOfSync(write, this.#ledger));
    const [old, now] = [conditionOf(write.before, "Stabilizing"), conditionOf(write.after, "Stabilizing")];
    const rollout = rolloutId(now.commit ?? "", write.before.metadata.generation);
    if (now.message.includes("inherited a failure")) this.#inheritor = rollout;
    const continues = isSameRollout(old, now);
    if (continues && old.reason === now.reason) {
      if (write.sentAt - this.#rewordedAt < MESSAGE_INTERVAL) this.report(["needless write", "reworded twice in 10 s"]);
      this.#rewordedAt = write.sentAt;
      reached.add("reworded the message");
      if (isTrue(write.before, "Syncing")) reached.add("reworded it while Syncing");
      return;
    }
    reached.add(`entered ${now.reason}` as Milestone);
    if (continues && old.reason === "Succeeded") reached.add("left Succeeded in a rollout");
    // The apply of a reconciler that has been replaced is no retry.
    const retrying = isTrue(write.before, "Syncing") && !isTrue(write.before, "Reconciling");
    if (continues && old.reason === "Blocked" && retrying && this.#ledger.failing.has(rollout)) {
      this.report(["flapping", `a retry turned Blocked into ${now.reason}`]);
    }
    if (this.#ledger.lostInARow > STARVED) this.report(["flapping", "our writes keep the reconciler from finishing"]);
    if (ENDINGS.includes(now.reason)) this.#checkEnding(write, now.reason);
    if (now.reason === "Succeeded") this.#ledger.succeeded.add(rollout);
    if (this.#inheritor === rollout && now.reason === "Succeeded") reached.add("an inherited failure was mended");
    if (this.#inheritor === rollout && now.reason === "Failed") reached.add("an inherited failure stayed");
  }

  checkPromptness() {
    this.report(tardinessOf(this.#truth));
  }

  #checkEnding(write: Write, reason: string) {
    const under = (generation: number) => falsehoodOf(write, generation, this.#truth);
    const falsehood = under(write.before.metadata.generation);
    if (!falsehood) return;
    // The new spec's apply may have begun while the patch was on its way.
    const { commit } = conditionOf(write.after, "Stabilizing");
    const didSucceed = (generation: number) =>
      reason === "Succeeded" && this.#ledger.everConcluded.has(rolloutId(commit, generation));
    const excused = outlivedGenerations(write.before, this.#ledger).some((old) => !under(old) || didSucceed(old));
    if (excused) this.#ledger.reached.add("excused: the old spec's ending");
    else this.report(["false ending", `${reason}, but ${falsehood}`]);
  }

  /** Says whether the condition is as it should be. */
  checkRest(overdue: boolean): boolean {
    this.#ledger.reached.add("a check at rest");
    const group = this.#store.get(GROUP);
    const sync = this.#store.get(SYNC);
    const condition = wrongCondition(this.#truth, overdue);
    const waits = conditionOf(sync, "Stabilizing")?.message.includes("the new spec has not been applied yet");
    const excused = condition !== undefined && waits && appliedWithinSecond(sync, this.#ledger);
    if (excused) this.#ledger.reached.add("excused: a new spec's apply went unseen");
    const wrong =
      (excused ? undefined : condition) ??
      (this.#keepsGroup && group && isInStep(group) && !isMerging(group) && wrongGroupStatus(this.#truth));
    if (wrong) this.report(["wrong at rest", wrong]);
    return !wrong && !excused;
  }

  get succeeded(): boolean {
    return conditionOf(this.#store.get(SYNC), "Stabilizing")?.reason === "Succeeded";
  }
}
