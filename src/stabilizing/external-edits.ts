import type { Stabilizing } from "./condition.ts";

export type ConditionValue = Pick<Stabilizing, "reason" | "commit" | "message">;

/** `reworded` is an edit of the message alone. */
export type Provenance = "ours" | "reworded" | "edited";

/** Patches whose replies were lost, of which the server may have stored any. */
const UNANSWERED = 4;

/** Tells our own condition from one that someone has edited, which must not pass for an earlier finding of ours. */
export class ExternalEditDetector {
  #believed: ConditionValue | undefined;
  #sent: ConditionValue[] = [];

  /** The first condition that is seen is taken on trust: it is from before a restart, or from another replica. */
  provenanceOf(stored: ConditionValue | undefined): Provenance {
    const known = [...this.#sent, ...(this.#believed ? [this.#believed] : [])];
    const alike = known.filter(({ reason, commit }) => reason === stored?.reason && commit === stored.commit);
    const match = alike.find(({ message }) => message === stored?.message);
    if (!match && (this.#believed || (stored && this.#sent.length > 0)))
      return alike.length > 0 ? "reworded" : "edited";
    if (stored && (!match || match !== this.#believed)) this.acceptStored(stored);
    return "ours";
  }

  /** Without a condition, the next one that is seen is taken on trust. */
  acceptStored(stored?: ConditionValue): void {
    this.#believed = stored;
    this.#sent = [];
  }

  sent(statement: ConditionValue): void {
    this.#sent = [...this.#sent, statement].slice(-UNANSWERED);
  }
}
