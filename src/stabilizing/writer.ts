import type { StatusSchema } from "../kube/conditions.ts";
import type { Plan, StatusWriter } from "../kube/status-writer.ts";
import type { Log } from "../util/log.ts";
import { Authorship, type Statement } from "./authorship.ts";
import { isAbout } from "./condition.ts";
import { Deference } from "./deference.ts";
import { Pacing } from "./pacing.ts";
import { differs, statusPatch } from "./patch.ts";
import { isSyncing, type Sync } from "./sync.ts";
import type { Decision, SyncTracker } from "./tracker.ts";

/** Decides when a sync's Stabilizing condition is written, and with what. */
export class ConditionWriter implements StatusWriter<Sync> {
  readonly #tracker: Pick<SyncTracker, "assess">;
  readonly #sidecar: boolean;
  readonly #log: Log;
  readonly #pacing: Pacing;
  readonly #deference = new Deference();
  readonly #authorship = new Authorship();
  #planned: { readonly statement: Statement; readonly newRollout: boolean } | undefined;
  #complaints = "";

  constructor(tracker: Pick<SyncTracker, "assess">, sidecar: boolean, log: Log, now: number) {
    this.#tracker = tracker;
    this.#sidecar = sidecar;
    this.#log = log;
    this.#pacing = new Pacing(now);
  }

  /** Whether a sidecar keeps this sync, and so its group too. */
  defersTo(sync: Sync): boolean {
    return !this.#sidecar && sync.stabilizing?.trailer.sidecar === true;
  }

  /** Takes the stored condition on trust again, as when another replica has been writing it. */
  forget(): void {
    this.#authorship.believe();
  }

  plan(sync: Sync, schema: StatusSchema, now: number): Plan {
    const stored = sync.stabilizing;
    const deferring = this.defersTo(sync);
    if (deferring) this.forget();
    const provenance = this.#authorship.provenanceOf(stored);
    const { decision, wakeAt } = this.#tracker.assess(provenance === "edited" ? undefined : stored, now);
    if (!decision) return { wakeAt, waiting: true };
    this.#complain(sync, decision);

    const changed = differs(sync, decision, schema);
    const deferredUntil = stored && deferring ? this.#deference.endsAt(stored, decision, now) : undefined;
    if (!changed && (isSyncing(sync) || deferring)) return { wakeAt };

    const ours = provenance === "ours";
    const newRollout = ours && (!stored || !isAbout(stored, decision));
    // Nothing may keep a Succeeded standing that is no longer true. Entering it again is paced, which bounds both.
    const urgent = changed && ours && (newRollout ? stored !== undefined : stored?.reason === "Succeeded");
    const pacedUntil = changed || !ours ? this.#pacing.changeAllowedAt : this.#pacing.messageAllowedAt;
    const allowedAt = deferredUntil ?? (urgent ? now : pacedUntil);
    if (now < allowedAt) return { wakeAt: Math.min(wakeAt, allowedAt), waiting: changed && !deferring };

    const { message, complete } = decision.describe();
    if (!changed && message === stored?.message) this.#authorship.believe(stored);
    if (!changed && (message === stored?.message || !complete)) return { wakeAt };
    this.#planned = { statement: { reason: decision.reason, commit: decision.commit, message }, newRollout };
    return { wakeAt, patch: statusPatch(sync, decision, message, schema, now) };
  }

  sending(now: number): void {
    if (!this.#planned) return;
    this.#authorship.sent(this.#planned.statement);
    this.#pacing.wrote(now, this.#planned.newRollout);
    this.#deference.overruled();
  }

  shrink(): boolean {
    return false;
  }

  #complain({ kind, namespace, name }: Sync, { complaints }: Decision): void {
    const problem = complaints.join("; ");
    if (problem && problem !== this.#complaints) this.#log.warn({ kind, namespace, name, problem }, "bad annotation");
    this.#complaints = problem;
  }
}
