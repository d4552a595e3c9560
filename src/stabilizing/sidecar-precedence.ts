import { isAbout, type Stabilizing } from "./condition.ts";
import type { SyncStatus } from "./status.ts";

/** How long a sidecar's condition must stay wrong before the sidecar is assumed to be gone. */
const SIDECAR_TIMEOUT = 30_000;

/**
 * How a standalone controller treats a condition that a sidecar wrote. The two may have different permissions and
 * rules, so the sidecar's condition is kept, unless it is about another rollout or is a Succeeded that is no longer
 * true. Then it is overwritten once. If the sidecar restores its value, it is alive, so that value is left alone.
 */
export class SidecarPrecedence {
  #disagreement: { readonly about: string; readonly since: number } | undefined;
  #alreadyOverwritten = "";

  /** When we may write over the sidecar's condition. */
  endsAt(stored: Stabilizing, { reason, rollout }: SyncStatus, now: number): number {
    const contradicted = stored.reason === "Succeeded" && !["Succeeded", "Unobservable"].includes(reason);
    const about = JSON.stringify([stored.commit, stored.generation, stored.reason, rollout.commit, rollout.generation]);
    if ((isAbout(stored, rollout) && !contradicted) || about === this.#alreadyOverwritten)
      this.#disagreement = undefined;
    else if (about !== this.#disagreement?.about) this.#disagreement = { about, since: now };
    return (this.#disagreement?.since ?? Infinity) + SIDECAR_TIMEOUT;
  }

  overwritten(): void {
    this.#alreadyOverwritten = this.#disagreement?.about ?? this.#alreadyOverwritten;
    this.#disagreement = undefined;
  }
}
