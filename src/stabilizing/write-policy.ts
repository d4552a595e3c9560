import { isSyncing } from "../configsync/sync.ts";
import type { StatusSchema } from "../kube/conditions.ts";
import type { Plan, WritePolicy } from "../kube/write-policy.ts";
import type { Log } from "../util/log.ts";
import { isAbout, isSameCondition, type Stabilizing } from "./condition.ts";
import type { EvaluateResult } from "./evaluate.ts";
import { ExternalEditDetector, type ConditionValue } from "./external-edits.ts";
import { differsOnlyInInheritance, isContainedIn, isNewsDuringApply } from "./message-change.ts";
import { formatMessage, type FormattedMessage } from "./message.ts";
import { differs, statusPatch } from "./patch.ts";
import { ReconcilerActivity } from "./reconciler-activity.ts";
import { SentPatches } from "./sent-patches.ts";
import { SidecarPrecedence } from "./sidecar-precedence.ts";
import type { ObjectProblem, SyncStatus } from "./status.ts";
import type { Sync } from "./sync.ts";
import { WriteRateLimiter } from "./write-rate-limiter.ts";

/**
 * The longest that a changed message waits for its causes, and for the reconciler to leave the sync alone. In a large
 * rollout some lookup may always be pending, and a reconciler may report all the time.
 */
const LONGEST_DELAY = 4000;

/** A condition that is being sent, with what it was made from. */
export interface SentCondition {
  readonly value: ConditionValue;
  readonly status: SyncStatus;
  /** The worst of them. Undefined if the previous condition's message was kept. */
  readonly problems: readonly ObjectProblem[] | undefined;
}

/** Decides when a sync's status is written to its Stabilizing condition. */
export class ConditionWritePolicy implements WritePolicy {
  readonly #sidecar: boolean;
  readonly #log: Log;
  readonly #onSending: (condition: SentCondition) => void;
  readonly #rateLimiter: WriteRateLimiter;
  readonly #sidecarPrecedence = new SidecarPrecedence();
  readonly #edits = new ExternalEditDetector();
  readonly #sent = new SentPatches();
  readonly #reconciler = new ReconcilerActivity();
  /** Since when a changed message that the rate limit allows has been held back. */
  #delayedSince: number | undefined;
  #planned: { readonly condition: SentCondition; readonly sync: Sync; readonly newRollout: boolean } | undefined;
  /** The version of the sync that the last patch was locked to, until a newer one arrives. */
  #patched: Sync | undefined;
  #loggedAnnotationErrors = "";
  /**
   * Our first whole message, until we write one. Which failures are inherited is partly a guess after a restart, so a
   * first message that differs from the stored one only in that is no news.
   */
  #firstMessage: string | undefined | false;

  constructor(sidecar: boolean, log: Log, now: number, onSending: (condition: SentCondition) => void = () => {}) {
    this.#onSending = onSending;
    this.#sidecar = sidecar;
    this.#log = log;
    this.#rateLimiter = new WriteRateLimiter(now);
  }

  /** Whether we are a standalone controller and a sidecar writes this sync, and so its group too. */
  defersTo(sync: Sync): boolean {
    return !this.#sidecar && sync.stabilizing?.trailer.sidecar === true;
  }

  /** Accepts the next stored condition as our own, as when another replica has been writing it. */
  trustStored(): void {
    this.#edits.acceptStored();
  }

  /** The condition that the next evaluation builds on: the stored one, unless someone else has edited it. */
  previousCondition(sync: Sync): Stabilizing | undefined {
    return this.#provenanceOf(sync) === "edited" ? undefined : sync.stabilizing;
  }

  /** Whether it was a patch of this process that turned one version of the sync into the other. */
  wrote(before: Sync, after: Sync): boolean {
    return after.stabilizing !== undefined && this.#sent.has(before.resourceVersion, after.stabilizing);
  }

  /** The evaluation must be of this version of the sync, since the patch is locked to it. */
  plan(sync: Sync, evaluation: Pick<EvaluateResult, "status" | "requeueAt">, schema: StatusSchema, now: number): Plan {
    const { status, requeueAt } = evaluation;
    this.#reconciler.observe(sync, now);
    this.#rateLimiter.observe(now);
    this.#noticeConflict(sync);
    if (!status) return { requeueAt, waiting: true };
    this.#reconciler.observeActuations(status.rollout.awaitingActuation, now);
    this.#logAnnotationErrors(sync, status);

    const stored = sync.stabilizing;
    const deferring = this.defersTo(sync);
    const changed = differs(sync, status, schema);
    const deferredUntil = stored && deferring ? this.#sidecarPrecedence.endsAt(stored, status, now) : undefined;
    if (!changed && deferring) return { requeueAt };

    const ours = this.#provenanceOf(sync) === "ours";
    const newRollout = ours && (!stored || !isAbout(stored, status.rollout));
    // A Succeeded that is no longer true is replaced at once. Entering Succeeded is rate-limited, which bounds a flap.
    const urgent = changed && ours && (newRollout ? stored !== undefined : stored?.reason === "Succeeded");
    const limitedUntil = changed || !ours ? this.#rateLimiter.changeAllowedAt : this.#rateLimiter.messageAllowedAt;
    // A write among the reconciler's first ones for a commit makes it start over. The stored condition can stand
    // meanwhile only if it names another commit, so that nobody takes it for this one's.
    const preparedAt = stored?.commit === status.rollout.commit ? -Infinity : this.#reconciler.preparedAt;
    const allowedAt = Math.max(deferredUntil ?? (urgent ? now : limitedUntil), preparedAt);
    if (now < allowedAt) return { requeueAt: Math.min(requeueAt, allowedAt), waiting: changed && !deferring };

    const formatted = formatMessage(status, this.previousCondition(sync), this.#sidecar);
    const { message } = formatted;
    if (!changed && stored) {
      if (message === stored.message) this.#edits.acceptStored(stored);
      const dueAt = this.#messageDueAt(sync, stored, status, formatted, now);
      if (now < dueAt) return { requeueAt: Math.min(requeueAt, dueAt) };
    }
    const value = { reason: status.reason, commit: status.rollout.commit, message };
    this.#planned = { condition: { value, status, problems: formatted.problems }, sync, newRollout };
    return { requeueAt, patch: statusPatch(sync, status, message, schema, now) };
  }

  sending(now: number): void {
    if (!this.#planned) return;
    const { condition, sync, newRollout } = this.#planned;
    this.#planned = undefined;
    this.#firstMessage = false;
    this.#onSending(condition);
    this.#edits.sent(condition.value);
    this.#sent.add(sync.resourceVersion, condition.value);
    this.#patched = sync;
    this.#rateLimiter.wrote(now, newRollout);
    this.#sidecarPrecedence.overwritten();
    this.#delayedSince = undefined;
  }

  shrink(): boolean {
    return false;
  }

  /** A newer version that still has the old condition shows that another write came before our patch. */
  #noticeConflict({ resourceVersion, stabilizing }: Sync): void {
    if (!this.#patched || this.#patched.resourceVersion === resourceVersion) return;
    if (isSameCondition(this.#patched.stabilizing, stabilizing)) this.#rateLimiter.conflicted();
    this.#patched = undefined;
  }

  /** When a change of message alone is to be written, once the rate limit allows it. Infinity is not at all. */
  #messageDueAt(
    sync: Sync,
    stored: Stabilizing,
    status: SyncStatus,
    { message, complete }: FormattedMessage,
    now: number,
  ): number {
    const syncing = isSyncing(sync);
    const unread = status.counts !== undefined && status.counts.loading + status.counts.watchFailing > 0;
    if (complete) this.#firstMessage ??= message;
    const needless =
      message === stored.message ||
      (message === this.#firstMessage && differsOnlyInInheritance(message, stored)) ||
      (!complete && (unread || isContainedIn(status, message, stored))) ||
      (syncing && !isNewsDuringApply(status, message, stored));
    if (needless) {
      this.#delayedSince = undefined;
      return Infinity;
    }
    const latest = (this.#delayedSince ??= now) + LONGEST_DELAY;
    if (!complete) return latest;
    // Config Sync does not retry a status write that conflicts with ours.
    return syncing ? Math.min(latest, this.#reconciler.quietAt) : now;
  }

  #provenanceOf(sync: Sync): ReturnType<ExternalEditDetector["provenanceOf"]> {
    if (this.defersTo(sync)) this.trustStored();
    return this.#edits.provenanceOf(sync.stabilizing);
  }

  #logAnnotationErrors({ kind, namespace, name }: Sync, { annotationErrors }: SyncStatus): void {
    const problem = annotationErrors.join("; ");
    if (problem && problem !== this.#loggedAnnotationErrors) {
      this.#log.warn({ kind, namespace, name, problem }, "bad annotation");
    }
    this.#loggedAnnotationErrors = problem;
  }
}
