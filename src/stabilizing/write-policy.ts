import type { StatusSchema } from "../kube/conditions.ts";
import type { Plan, WritePolicy } from "../kube/write-policy.ts";
import type { Log } from "../util/log.ts";
import { ExternalEditDetector, type ConditionValue } from "./external-edits.ts";
import { isAbout } from "./condition.ts";
import { SidecarPrecedence } from "./sidecar-precedence.ts";
import { WriteRateLimiter } from "./write-rate-limiter.ts";
import { differs, statusPatch } from "./patch.ts";
import { isSyncing } from "../configsync/sync.ts";
import type { Sync } from "./sync.ts";
import type { Decision, SyncTracker } from "./tracker.ts";

/** Decides when a sync's Stabilizing condition is written, and with what. */
export class ConditionWritePolicy implements WritePolicy<Sync> {
  readonly #tracker: Pick<SyncTracker, "assess">;
  readonly #sidecar: boolean;
  readonly #log: Log;
  readonly #rateLimiter: WriteRateLimiter;
  readonly #sidecarPrecedence = new SidecarPrecedence();
  readonly #edits = new ExternalEditDetector();
  #planned: { readonly statement: ConditionValue; readonly newRollout: boolean } | undefined;
  #annotationErrors = "";

  constructor(tracker: Pick<SyncTracker, "assess">, sidecar: boolean, log: Log, now: number) {
    this.#tracker = tracker;
    this.#sidecar = sidecar;
    this.#log = log;
    this.#rateLimiter = new WriteRateLimiter(now);
  }

  /** Whether a sidecar keeps this sync, and so its group too. */
  defersTo(sync: Sync): boolean {
    return !this.#sidecar && sync.stabilizing?.trailer.sidecar === true;
  }

  /** Takes the stored condition on trust again, as when another replica has been writing it. */
  trustStored(): void {
    this.#edits.acceptStored();
  }

  plan(sync: Sync, schema: StatusSchema, now: number): Plan {
    const stored = sync.stabilizing;
    const deferring = this.defersTo(sync);
    if (deferring) this.trustStored();
    const provenance = this.#edits.provenanceOf(stored);
    const { decision, requeueAt } = this.#tracker.assess(provenance === "edited" ? undefined : stored, now);
    if (!decision) return { requeueAt, waiting: true };
    this.#complain(sync, decision);

    const changed = differs(sync, decision, schema);
    const deferredUntil = stored && deferring ? this.#sidecarPrecedence.endsAt(stored, decision, now) : undefined;
    if (!changed && (isSyncing(sync) || deferring)) return { requeueAt };

    const ours = provenance === "ours";
    const newRollout = ours && (!stored || !isAbout(stored, decision));
    // Nothing may keep a Succeeded standing that is no longer true. Entering it again is paced, which bounds both.
    const urgent = changed && ours && (newRollout ? stored !== undefined : stored?.reason === "Succeeded");
    const pacedUntil = changed || !ours ? this.#rateLimiter.changeAllowedAt : this.#rateLimiter.messageAllowedAt;
    const allowedAt = deferredUntil ?? (urgent ? now : pacedUntil);
    if (now < allowedAt) return { requeueAt: Math.min(requeueAt, allowedAt), waiting: changed && !deferring };

    const { message, complete } = decision.describe();
    if (!changed && message === stored?.message) this.#edits.acceptStored(stored);
    if (!changed && (message === stored?.message || !complete)) return { requeueAt };
    this.#planned = { statement: { reason: decision.reason, commit: decision.commit, message }, newRollout };
    return { requeueAt, patch: statusPatch(sync, decision, message, schema, now) };
  }

  sending(now: number): void {
    if (!this.#planned) return;
    this.#edits.sent(this.#planned.statement);
    this.#rateLimiter.wrote(now, this.#planned.newRollout);
    this.#sidecarPrecedence.overruled();
  }

  shrink(): boolean {
    return false;
  }

  #complain({ kind, namespace, name }: Sync, { annotationErrors }: Decision): void {
    const problem = annotationErrors.join("; ");
    if (problem && problem !== this.#annotationErrors)
      this.#log.warn({ kind, namespace, name, problem }, "bad annotation");
    this.#annotationErrors = problem;
  }
}
