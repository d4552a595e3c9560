// Flagger keeps a Deployment at no replicas between releases, so a new template is Current at once, while the Canary
// still has the verdict of the last release. Read in fluxcd/flagger: pkg/canary/spec.go and pkg/controller/scheduler.go.
import type { Member } from "../../inventory/snapshot.ts";

/** `reverted` means that the target is back at the promoted template, which Flagger does not analyse again. */
export type CanaryLag = "behind" | "reverted";

/** Pairs the Canaries of an inventory with their targets. */
export class Canaries {
  #workloads = new Map<string, Member>();
  readonly #partners = new Map<Member, Member>();
  /** The hash of each target's Pod template when it was last promoted, by cache entry. */
  readonly #promoted = new WeakMap<object, number>();

  align(members: readonly Member[]): void {
    const canaries = members.filter(isCanary);
    const workloads = canaries.length > 0 ? members.filter(({ item }) => item.group === "apps") : [];
    this.#workloads = new Map(
      workloads.map((member) => [`${member.item.namespace} ${member.item.kind}/${member.item.name}`, member]),
    );
    this.#partners.clear();
    for (const canary of canaries) this.pair(canary);
  }

  /** Call it when a member has changed. Returns the members whose lag may have changed with it. */
  pair(member: Member): Member[] {
    const before = this.#partners.get(member);
    if (!isCanary(member)) return before ? [before] : [];
    const target = this.#workloads.get(`${member.item.namespace} ${member.ownStatus?.canary?.target}`);
    if (before) this.#partners.delete(before);
    this.#partners.delete(member);
    if (target) this.#partners.set(member, target).set(target, member);
    return [...new Set([before, target])].flatMap((each) => each ?? []);
  }

  /** For a Canary or its target. Undefined if the Canary's status is about the target's present template. */
  lagOf(member: Member): CanaryLag | undefined {
    const partner = this.#partners.get(member);
    if (!partner) return undefined;
    const [{ ownStatus }, target] = isCanary(member) ? [member, partner] : [partner, member];
    const [canary, history] = [ownStatus?.canary, target.ownStatus?.history];
    if (!canary || !history || !target.cacheEntry) return undefined;
    if (canary.takenUpAt < history.templateChangedAt) {
      return this.#promoted.get(target.cacheEntry) === history.templateHash ? "reverted" : "behind";
    }
    // After a failed analysis Flagger goes on recording each new template, whether or not it will analyse it.
    if (canary.phase === "Failed" && canary.phaseSince < history.templateChangedAt)
      return canary.promoted ? "reverted" : "behind";
    if (canary.promoted) this.#promoted.set(target.cacheEntry, history.templateHash);
    return undefined;
  }
}

function isCanary({ item }: Member): boolean {
  return item.kind === "Canary" && item.group === "flagger.app" && item.strategy !== "Delete";
}
