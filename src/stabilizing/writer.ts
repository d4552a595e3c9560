import type { StatusSchema } from "../kube/conditions.ts";
import type { Plan, StatusWriter } from "../kube/status-writer.ts";
import type { Log } from "../util/log.ts";
import { isAbout, type Stabilizing } from "./condition.ts";
import { Deference } from "./deference.ts";
import { Pacing } from "./pacing.ts";
import { differs, statusPatch } from "./patch.ts";
import { isSyncing, type Sync } from "./sync.ts";
import type { Decision, SyncTracker } from "./tracker.ts";

type Said = Pick<Stabilizing, "reason" | "commit" | "message">;

/** Decides when a sync's Stabilizing condition is written, and with what. */
export class ConditionWriter implements StatusWriter<Sync> {
  readonly #tracker: Pick<SyncTracker, "assess">;
  readonly #sidecar: boolean;
  readonly #log: Log;
  readonly #pacing: Pacing;
  readonly #deference = new Deference();
  /** The last stored condition that we believed, and what we have sent since. Empty until we have believed one. */
  #believed: Said[] = [];
  #planned: (Said & { readonly newRollout: boolean }) | undefined;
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
    this.#believed = [];
  }

  plan(sync: Sync, schema: StatusSchema, now: number): Plan {
    const stored = sync.stabilizing;
    const deferring = this.defersTo(sync);
    const edited = !deferring && this.#isEdited(stored);
    if (stored && !edited) this.#believed = [stored, ...this.#believed.slice(1).slice(-3)];

    // An edit must not pass for our own earlier finding, on which the rule would build. One to the message alone may.
    const credible =
      !edited || this.#believed.some(({ reason, commit }) => reason === stored?.reason && commit === stored.commit);
    const { decision, wakeAt } = this.#tracker.assess(credible ? stored : undefined, now);
    if (!decision) return { wakeAt, waiting: true };
    this.#complain(sync, decision);

    const changed = differs(sync, decision, schema);
    if (!changed && (isSyncing(sync) || deferring)) {
      if (stored && deferring) this.#deference.endsAt(stored, decision, now);
      return { wakeAt };
    }
    const newRollout = !stored || !isAbout(stored, decision);
    let allowedAt = changed || edited ? this.#pacing.changeAllowedAt : this.#pacing.messageAllowedAt;
    // Nothing may keep a Succeeded standing that is no longer true. Entering it again is paced, which bounds both.
    if (changed && stored && (newRollout || stored.reason === "Succeeded") && !edited) allowedAt = 0;
    if (stored && deferring) allowedAt = this.#deference.endsAt(stored, decision, now);
    if (now < allowedAt) return { wakeAt: Math.min(wakeAt, allowedAt), waiting: changed && !deferring };

    const { message, complete } = decision.describe();
    if (!changed && (message === stored?.message || !complete)) return { wakeAt };
    this.#planned = { reason: decision.reason, commit: decision.commit, message, newRollout: newRollout && !edited };
    return { wakeAt, patch: statusPatch(sync, decision, message, schema, now) };
  }

  sending(now: number): void {
    if (!this.#planned) return;
    this.#believed = [...(this.#believed.length > 0 ? this.#believed : [this.#planned]), this.#planned];
    this.#pacing.wrote(now, this.#planned.newRollout);
    this.#deference.overruled();
  }

  shrink(): boolean {
    return false;
  }

  #isEdited(stored: Stabilizing | undefined): boolean {
    const matches = ({ reason, commit, message }: Said): boolean =>
      reason === stored?.reason && commit === stored.commit && message === stored.message;
    return this.#believed.length > 0 && !this.#believed.some(matches);
  }

  #complain({ kind, namespace, name }: Sync, { complaints }: Decision): void {
    const problem = complaints.join("; ");
    if (problem && problem !== this.#complaints) this.#log.warn({ kind, namespace, name, problem }, "bad annotation");
    this.#complaints = problem;
  }
}
