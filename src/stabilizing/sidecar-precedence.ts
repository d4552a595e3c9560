import { isAbout, type Stabilizing } from "./condition.ts";
import type { Decision } from "./tracker.ts";

/** How long a sidecar's condition must stay plainly wrong before the sidecar is taken to be gone. */
const SIDECAR_TIMEOUT = 30_000;

/**
 * How a standalone controller treats a condition that a sidecar wrote. The two may have different rights and rules, so
 * the sidecar's word stands, unless it is about another rollout or is a Succeeded that we can see is no longer true.
 * Then we write once: a live sidecar answers, and that disagreement is not raised again.
 */
export class SidecarPrecedence {
  #dispute: { readonly about: string; readonly since: number } | undefined;
  #raised = "";

  /** When we may write over the sidecar's condition. */
  endsAt(stored: Stabilizing, decision: Pick<Decision, "reason" | "commit" | "generation">, now: number): number {
    const contradicted = stored.reason === "Succeeded" && !["Succeeded", "Unobservable"].includes(decision.reason);
    const about = JSON.stringify([
      stored.commit,
      stored.generation,
      stored.reason,
      decision.commit,
      decision.generation,
    ]);
    if ((isAbout(stored, decision) && !contradicted) || about === this.#raised) this.#dispute = undefined;
    else if (about !== this.#dispute?.about) this.#dispute = { about, since: now };
    return (this.#dispute?.since ?? Infinity) + SIDECAR_TIMEOUT;
  }

  overruled(): void {
    this.#raised = this.#dispute?.about ?? this.#raised;
    this.#dispute = undefined;
  }
}
