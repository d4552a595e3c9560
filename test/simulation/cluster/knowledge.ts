import { serverNow } from "../virtual-time.ts";
import { keyOf, type Ref } from "./kinds.ts";
import type { Scope } from "./scope.ts";
import type { Version } from "./store.ts";

/** What one process has been told, as the server knows it. */
export class Knowledge {
  /** The revision that each scope has been shown at. */
  #shown = new Map<string, number>();
  /** The revision of each object's last event. */
  #events = new Map<string, number>();
  /** The watches that have failed, and have not been opened again. */
  #broken = new Set<string>();
  /** When each version was delivered, unless a newer one had been. Copies share it, so it outgrows them. */
  #delivered = new Map<Version, number>();
  #newestDelivered = new Map<string, number>();
  /** When a request for each kind last failed. */
  #failures = new Map<string, number>();

  copy(): Knowledge {
    const copy = new Knowledge();
    copy.#shown = new Map(this.#shown);
    copy.#events = new Map(this.#events);
    copy.#broken = new Set(this.#broken);
    copy.#delivered = this.#delivered;
    copy.#failures = new Map(this.#failures);
    return copy;
  }

  deliver(version: Version) {
    const key = keyOf(version.ref);
    if (version.revision <= (this.#newestDelivered.get(key) ?? 0)) return;
    this.#newestDelivered.set(key, version.revision);
    this.#delivered.set(version, serverNow());
  }

  /** When the process first had this version, or Infinity. */
  deliveredAt(version: Version): number {
    return this.#delivered.get(version) ?? Infinity;
  }

  fail(kind: string) {
    this.#failures.set(kind, serverNow());
  }

  failedAt(kind: string): number {
    return this.#failures.get(kind) ?? -Infinity;
  }

  show(scope: Scope, revision: number) {
    const key = scopeKey(scope);
    this.#shown.set(key, Math.max(this.#shown.get(key) ?? 0, revision));
  }

  event(ref: Ref, revision: number) {
    this.#events.set(keyOf(ref), Math.max(this.lastEvent(ref), revision));
  }

  setBroken(scope: Scope, broken: boolean) {
    if (broken) this.#broken.add(scopeKey(scope));
    else this.#broken.delete(scopeKey(scope));
  }

  /** The process cannot know anything of the object that is newer than this. */
  newest(ref: Ref): number {
    return Math.max(...scopesOf(ref).map((key) => this.#shown.get(key) ?? 0));
  }

  /** The process has no excuse for believing anything of the object that is older than this. */
  lastEvent(ref: Ref): number {
    return this.#events.get(keyOf(ref)) ?? 0;
  }

  isBroken(ref: Ref): boolean {
    return scopesOf(ref).some((key) => this.#broken.has(key));
  }
}

const scopeKey = ({ kind, namespace = "", name = "" }: Scope) => `${kind}/${namespace}/${name}`;
const scopesOf = ({ kind, namespace, name }: Ref) =>
  [{ kind }, { kind, namespace }, { kind, namespace, name }].map(scopeKey);
