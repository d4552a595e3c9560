import type { Stabilizing } from "./condition.ts";

export type ConditionValue = Pick<Stabilizing, "reason" | "commit" | "message">;

export function isSameValue(a: ConditionValue, b: ConditionValue | undefined): boolean {
  return a.reason === b?.reason && a.commit === b.commit && a.message === b.message;
}

/** `reworded` means that someone changed only the message. */
export type Provenance = "ours" | "reworded" | "edited";

/** How many sent patches are remembered. If their replies were lost, the server may have stored any of them. */
export const PATCHES_REMEMBERED = 4;

/** Tells our own condition from one that someone has edited. An edited one must not influence the next status. */
export class ExternalEditDetector {
  #accepted: ConditionValue | undefined;
  #sent: ConditionValue[] = [];

  /** The first condition that is seen counts as ours, since we wrote it before a restart or another replica did. */
  provenanceOf(stored: ConditionValue | undefined): Provenance {
    const known = [...this.#sent, ...(this.#accepted ? [this.#accepted] : [])];
    const alike = known.filter(({ reason, commit }) => reason === stored?.reason && commit === stored.commit);
    const match = alike.find(({ message }) => message === stored?.message);
    if (!match && (this.#accepted || (stored && this.#sent.length > 0)))
      return alike.length > 0 ? "reworded" : "edited";
    if (stored && (!match || match !== this.#accepted)) this.acceptStored(stored);
    return "ours";
  }

  /** Accepts a condition as ours. Without an argument, the next one that is seen is accepted. */
  acceptStored(stored?: ConditionValue): void {
    this.#accepted = stored;
    this.#sent = [];
  }

  sent(value: ConditionValue): void {
    this.#sent = [...this.#sent, value].slice(-PATCHES_REMEMBERED);
  }
}
