import type { Inventory } from "../../inventory/inventory.ts";
import type { TrackedObject } from "../../inventory/tracked-object.ts";
import { explanationOf } from "../../inventory/status-watcher/object-status.ts";
import { referenceKey } from "../../configsync/reference.ts";
import type { Informer } from "../../kube/cache/informer.ts";
import { entryFor } from "../../resourcegroup/entry.ts";
import { isAbout, readCondition, type Stabilizing } from "../../stabilizing/condition.ts";
import { causeOf } from "../../stabilizing/message.ts";
import { entryOf } from "../../stabilizing/patch.ts";
import { isObstacle, PHASES } from "../../stabilizing/object-phase.ts";
import { isSyncing } from "../../configsync/sync.ts";
import type { Sync } from "../../stabilizing/sync.ts";
import type { Timing } from "../../stabilizing/timing.ts";
import { SyncTracker } from "../../stabilizing/tracker.ts";
import { asString } from "../../util/json.ts";
import { publishedReport } from "./published.ts";
import type { SyncReport, ObjectRow, SyncWithGroup } from "./sync-report.ts";
import { isSelected, mismatchOf, type Candidate, type Selection } from "./selection.ts";
import { extraFieldsOf } from "./extra-fields.ts";

export interface ComputeOptions {
  readonly timing: Timing;
  readonly selection?: Selection;
}

const BARE = { conditions: false, sourceHash: false };

/** Judges one subject as the controller would, and keeps the condition in memory in place of writing it. */
export class LocalEvaluator {
  readonly inventory: Inventory;
  readonly #tracker: SyncTracker;
  readonly #selection: Selection | undefined;
  /** Each member as the selection last saw it. */
  readonly #candidates = new WeakMap<TrackedObject, Candidate>();
  #storedCondition: Stabilizing | undefined;

  constructor(
    inventory: Inventory,
    informer: Informer<Sync> | undefined,
    options: ComputeOptions,
    changed: () => void,
  ) {
    this.inventory = inventory;
    const { timing, selection } = options;
    const select =
      selection && ((member: TrackedObject, fresh: boolean): boolean => this.#select(selection, member, fresh));
    this.#selection = selection;
    this.#tracker = new SyncTracker(inventory, informer, { timing, select }, changed);
  }

  close(): void {
    this.#tracker.close();
  }

  /** `ailing` holds the keys of the objects that were seen to be unhealthy under the commit before. */
  assess(
    subject: SyncWithGroup,
    unhealthyBefore: ReadonlySet<string>,
    now: number,
  ): { report: SyncReport; requeueAt: number } {
    const { decision, requeueAt } = this.#tracker.assess(this.#storedCondition, now);
    if (decision)
      this.#storedCondition = readCondition([
        entryOf(decision, decision.describe().message, this.#storedCondition, now),
      ]);
    const { commit, stale } = publishedReport(subject);
    const rollout = { commit, generation: subject.sync?.generation ?? 0 };
    const verdict =
      this.#storedCondition && isAbout(this.#storedCondition, rollout) ? this.#storedCondition : undefined;
    const syncing = subject.sync !== undefined && isSyncing(subject.sync);
    const selection = this.#selection;
    const report: SyncReport = {
      ...{ ...subject, commit, stale, verdict, origin: "live" },
      current: decision !== undefined && verdict !== undefined,
      lacks: this.#lacks(),
      objects: () => this.#judged().map((member) => this.#row(member, commit, syncing, unhealthyBefore)),
      mismatch:
        selection &&
        ((final) =>
          mismatchOf(
            selection,
            this.inventory.members.map((member) => this.#candidate(member)),
            final,
          )),
    };
    return { report, requeueAt };
  }

  /** A commit can change labels, so only those read after its apply may leave an object out. */
  #select(selection: Selection, member: TrackedObject, fresh: boolean): boolean {
    const candidate = { item: member.item, labels: fresh ? extraFieldsOf(member)?.labels : undefined };
    this.#candidates.set(member, candidate);
    const selected = isSelected(selection, candidate);
    if (selected === undefined && !fresh && member.objectStatus) member.cacheEntry?.ensureFresh(member.readSeq);
    return selected !== false;
  }

  #candidate(member: TrackedObject): Candidate {
    return this.#candidates.get(member) ?? { item: member.item, labels: undefined };
  }

  #judged(): TrackedObject[] {
    const selection = this.#selection;
    return this.inventory.members.filter(
      (member) => !selection || isSelected(selection, this.#candidate(member)) !== false,
    );
  }

  #lacks(): SyncReport["lacks"] {
    const { summary } = this.#tracker;
    if (this.inventory.loading || !summary || summary.counts.loading > 0) return "objects";
    return [...summary.obstacles].some(({ lookupPending }) => lookupPending) ? "causes" : undefined;
  }

  #row(member: TrackedObject, commit: string, syncing: boolean, unhealthyBefore: ReadonlySet<string>): ObjectRow {
    const { item, objectStatus } = member;
    const { group, kind, namespace, name, strategy, actuation } = item;
    const phase = this.#tracker.summary?.phaseOf(member) ?? "loading";
    // Until the apply has ended, an object that is not applied is no news.
    const inTheWay = isObstacle(phase) && !(phase === "pending" && syncing);
    const troubled = phase === "failed" || phase === "progressing";
    const entry = objectStatus ? entryFor(item, objectStatus, "", BARE, 0) : item.resourceStatus;
    const explanation = objectStatus ? explanationOf(objectStatus) : "not read yet";
    const known = isObstacle(phase) && objectStatus?.result.status !== "Unknown";
    const cause = known ? causeOf({ member, phase }, commit) : explanation;
    const unlabelled =
      this.#selection && !extraFieldsOf(member) && !isSelected(this.#selection, this.#candidate(member));
    const before =
      unhealthyBefore.has(referenceKey(item)) ||
      (commit !== "" && extraFieldsOf(member)?.unhealthyBeforeApply === true);
    return {
      ...{ group, kind, namespace, name, strategy, actuation },
      status: objectStatus?.result.status ?? "Unknown",
      reconcile: asString(entry?.reconcile),
      message: inTheWay && unlabelled ? `${cause} (judged, since its labels are not known)` : cause,
      rank: inTheWay ? PHASES.indexOf(phase) : undefined,
      unhealthyBefore: troubled && before,
    };
  }
}
