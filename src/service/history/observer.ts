import type { InventoryEntry } from "../../configsync/group.ts";
import { commitOf, isSyncing } from "../../configsync/sync.ts";
import type { Engine, Transition } from "../../engine/engine.ts";
import type { SyncSession } from "../../engine/sync-session.ts";
import { ChangeTracker, lookAt, type Look } from "../../history/change-tracker.ts";
import { isSameRollout, observationOf, type Observation } from "../../history/observation.ts";
import { isWorse, problemsInStatus } from "../../history/problems.ts";
import { isEnding } from "../../history/record.ts";
import type { Member } from "../../inventory/snapshot.ts";
import { isAbout } from "../../stabilizing/condition.ts";
import { isSameValue, PATCHES_REMEMBERED } from "../../stabilizing/external-edits.ts";
import type { SyncStatus } from "../../stabilizing/status.ts";
import type { Sync } from "../../stabilizing/sync.ts";
import type { SentCondition } from "../../stabilizing/write-policy.ts";
import { timestamp } from "../../util/json.ts";

type Sent = SentCondition & Look;

/** Turns one sync's conditions into observations, and adds what this process knows beyond their messages. */
export class SyncObserver {
  readonly #engine: Engine;
  readonly #session: SyncSession;
  readonly #changes = new ChangeTracker();
  #sent: Sent[] = [];
  /** The worst observation since the reason last changed. */
  #last: Observation | undefined;
  /** Whether the stored condition may be an edit by hand, and has therefore not been observed. */
  #doubted = false;
  /** Whether the tracker has seen the inventory as of the stored condition. */
  #tracked = false;
  /** Whether the stored condition is an ending, and our latest status agrees with it. */
  #atRest = false;
  /** Set while the next transition follows time that nobody watched. It is Infinity until that time has ended. */
  #unwatchedUntil: number | undefined;
  /** The commit that the sync had when the controller started, which may be empty. Undefined for a later sync. */
  readonly #commitAtStart: string | undefined;

  /** `isNew` says that the sync has appeared while the controller was at work. */
  constructor(engine: Engine, session: SyncSession, isNew: boolean) {
    this.#engine = engine;
    this.#session = session;
    const group = engine.informers.groups.main.get(session.reference);
    this.#commitAtStart = !isNew && session.sync ? commitOf(session.sync, group?.sourceCommit) : undefined;
    if (!this.#hasBegun() && !group?.items.length) this.#changes.startEmpty(engine.clock.now());
  }

  get objects(): readonly InventoryEntry[] {
    return this.#engine.informers.groups.main.get(this.#session.reference)?.items ?? [];
  }

  get #members(): readonly Member[] {
    return this.#engine.inventoryOf(this.#session)?.members ?? [];
  }

  /** The stored condition, for a process that has just become the one to record it. */
  takeOver(): Observation | undefined {
    const { sync } = this.#session;
    if (this.#hasBegun() && !this.#atRest) this.#unwatchedUntil = this.#engine.clock.now();
    this.#last = sync && observationOf(sync, this.objects);
    return this.#last && { ...this.#last, preexisting: true };
  }

  watchBroken(): void {
    this.#unwatchedUntil = Infinity;
  }

  watchRecovered(): void {
    if (this.#unwatchedUntil === Infinity) this.#unwatchedUntil = this.#engine.clock.now();
  }

  /** This comes before the patch is sent, so it only keeps references. */
  sending(sent: SentCondition): void {
    this.#sent = [...this.#sent, { ...sent, ...this.#lookAt(sent.status) }].slice(-PATCHES_REMEMBERED);
  }

  /** Gives the stored condition if it was in doubt, and this status bears it out. */
  evaluated(status: SyncStatus): Observation | undefined {
    const { sync } = this.#session;
    const stored = sync?.stabilizing;
    const agrees = stored !== undefined && stored.reason === status.reason && isAbout(stored, status.rollout);
    this.#atRest = agrees && isEnding(status.reason);
    if (this.#atRest && this.#unwatchedUntil !== Infinity) this.#unwatchedUntil = undefined;
    if (!sync || !agrees) return undefined;
    if (!this.#tracked) this.#track(status);
    if (!this.#doubted) return undefined;
    this.#doubted = false;
    return (this.#last = observationOf(sync, this.objects));
  }

  /** A status that agrees with another process's condition tells what the inventory was under that condition. */
  #track(status: SyncStatus): void {
    // A Succeeded is kept while actuations are reset, and that may be the start of the next commit.
    if (status.held || (status.reason === "Succeeded" && status.rollout.awaitingActuation)) return;
    const look = this.#lookAt(status);
    this.#changes.observe(look, this.#members);
    this.#tracked = look.groups !== undefined;
  }

  #lookAt(status: SyncStatus): Look {
    const { sync } = this.#session;
    return lookAt(
      status,
      this.#engine.inventoryOf(this.#session),
      sync !== undefined && isSyncing(sync),
      this.#engine.clock.now(),
    );
  }

  /** Whether this process wrote the sync's condition. Ask before `transitioned`. */
  wrote(sync: Sync): boolean {
    return this.#sentFor(sync) !== undefined;
  }

  /** Undefined if the record has no use for it: an edit by hand, or a new message that tells of nothing worse. */
  transitioned({ before, after }: Transition): Observation | undefined {
    const sent = this.#sentFor(after);
    this.#tracked = sent !== undefined;
    this.#doubted = !sent && !after.conditionIsManaged;
    if (sent) this.#sent = [];
    const stored = this.#doubted ? undefined : observationOf(after, sent?.problems ? [] : this.objects);
    if (!stored) return undefined;

    const { reason } = stored;
    const first = !before.stabilizing || !isAbout(before.stabilizing, stored);
    const problems = sent?.problems && problemsInStatus(after, sent.status, sent.problems);
    const preexisting = !before.stabilizing && stored.commit === this.#commitAtStart;
    const observation = { ...stored, first, preexisting, ...problems };
    const last = this.#last;
    if (last && isSameRollout(last, stored) && last.reason === reason && !isWorse(observation, last)) return undefined;
    const reworded = !first && before.stabilizing?.reason === reason;
    this.#last = observation;
    return { ...observation, ...(!reworded && this.#takeGap(after)), ...(sent && this.#details(sent, stored)) };
  }

  #sentFor({ stabilizing }: Sync): Sent | undefined {
    return this.#sent.findLast(({ value }) => isSameValue(value, stabilizing));
  }

  #details(sent: Sent, { time }: Observation): Partial<Observation> {
    const startedAt = timestamp(Math.min(sent.status.rollout.startedAt, Date.parse(time)));
    return { startedAt, ...this.#changes.observe(sent, this.#members) };
  }

  #takeGap({ stabilizing }: Sync): Pick<Observation, "unwatchedUntil"> {
    const until = this.#unwatchedUntil;
    if (until === undefined) return {};
    if (until !== Infinity) this.#unwatchedUntil = undefined;
    return { unwatchedUntil: timestamp(Math.min(until, stabilizing?.lastUpdateTime ?? 0)) };
  }

  /** Whether the sync has had a commit, or has failed to get one. */
  #hasBegun(): boolean {
    const { sync } = this.#session;
    return sync !== undefined && (commitOf(sync) !== "" || (sync.stabilizing?.reason ?? "Pending") !== "Pending");
  }
}
