import { referenceKey } from "../../configsync/reference.ts";
import { isSyncing } from "../../configsync/sync.ts";
import type { Member } from "../../inventory/snapshot.ts";
import { entryFor } from "../../resourcegroup/entry.ts";
import { isAbout, readCondition, type Stabilizing } from "../../stabilizing/condition.ts";
import { formatMessage, formatProblem } from "../../stabilizing/message.ts";
import { isObstacle } from "../../stabilizing/object-phase.ts";
import { entryOf } from "../../stabilizing/patch.ts";
import type { Selector, SummaryView } from "../../stabilizing/rollout-summary.ts";
import { problemOf, rankOf, type SyncStatus } from "../../stabilizing/status.ts";
import { asString } from "../../util/json.ts";
import type { Engine } from "../engine.ts";
import type { SyncSession } from "../sync-session.ts";
import { extraFieldsOf } from "./extra-fields.ts";
import { isSelected, mismatchOf, type Candidate, type Selection } from "./selection.ts";
import type { ObjectRow, SyncReport } from "./sync-report.ts";

const DETAIL = { conditions: false, sourceHash: true };

export function selectorFor(selection: Selection): Selector {
  return (member, fresh) => isSelected(selection, candidateOf(member, fresh));
}

/** A commit can change labels, so only labels that were read after its apply may leave an object out. */
function candidateOf(member: Member, fresh: boolean): Candidate {
  return { item: member.item, labels: fresh ? extraFieldsOf(member)?.labels : undefined };
}

/** Reports a sync's status as the engine computes it. The condition is kept in memory, where `run` would write it. */
export class LocalEvaluator {
  readonly #engine: Engine;
  readonly #session: SyncSession;
  readonly #selection: Selection | undefined;
  readonly #evaluator: { readonly summary: SummaryView };
  #lastStatus: SyncStatus | undefined;
  #condition: Stabilizing | undefined;
  #headline = "";

  constructor(engine: Engine, session: SyncSession, selection: Selection | undefined) {
    this.#engine = engine;
    this.#session = session;
    this.#selection = selection;
    this.#evaluator = engine.startEvaluating(session, () => this.#condition);
  }

  get #summary(): SummaryView {
    return this.#evaluator.summary;
  }

  close(): void {
    this.#engine.stopEvaluating(this.#session);
  }

  /** `unhealthyBefore` has the keys of the objects that were seen to be unhealthy under the previous commit. */
  report(published: SyncReport, unhealthyBefore: ReadonlySet<string>, now: number): SyncReport {
    const { status } = this.#engine.currentEvaluation(this.#session, now);
    if (status && status !== this.#lastStatus) this.#record(status, now);

    const { sync, commit } = published;
    const rollout = { commit, generation: sync?.generation ?? 0 };
    const verdict = this.#condition && isAbout(this.#condition, rollout) ? this.#condition : undefined;
    const headline = verdict ? this.#headline : "";
    const assumedKinds = verdict && this.#lastStatus?.assumedKinds;
    const syncing = sync !== undefined && isSyncing(sync);
    const selection = this.#selection;
    const candidates = (): Candidate[] => this.#summary.members.map((member) => this.#candidate(member));
    return {
      ...published,
      origin: "live",
      verdict,
      current: status !== undefined && verdict !== undefined,
      lacks: this.#lacks(),
      headline: () => headline,
      assumedKinds: () => (assumedKinds?.length ? assumedKinds : undefined),
      objects: () => this.#selected().map((member) => this.#row(member, commit, syncing, unhealthyBefore)),
      mismatch: selection && ((final) => mismatchOf(selection, candidates(), final)),
    };
  }

  #record(status: SyncStatus, now: number): void {
    const { message, headline } = formatMessage(status, this.#condition);
    this.#lastStatus = status;
    this.#headline = headline ?? this.#headline;
    this.#condition = readCondition([entryOf(status, message, this.#condition, now)]);
  }

  #candidate(member: Member): Candidate {
    return candidateOf(member, this.#summary.isFresh(member));
  }

  #selected(): Member[] {
    const selection = this.#selection;
    return this.#summary.members.filter(
      (member) => !selection || isSelected(selection, this.#candidate(member)) !== false,
    );
  }

  #lacks(): SyncReport["lacks"] {
    const { counts, obstacles } = this.#summary;
    if (counts.loading > 0 || this.#engine.inventoryOf(this.#session)?.snapshot().loading) return "objects";
    return [...obstacles].some(({ lookupPending }) => lookupPending) ? "causes" : undefined;
  }

  #row(member: Member, commit: string, syncing: boolean, unhealthyBefore: ReadonlySet<string>): ObjectRow {
    const { item, objectStatus } = member;
    const { group, kind, namespace, name, strategy, actuation } = item;
    const phase = this.#summary.phaseOf(member);
    const extra = extraFieldsOf(member);
    // It is normal for an object not to be applied yet while the apply is running.
    const inTheWay = isObstacle(phase) && !(phase === "pending" && syncing);
    const entry = objectStatus ? entryFor(item, objectStatus, "", DETAIL, 0) : item.resourceStatus;
    const { cause, children } = member;
    const explanation = objectStatus
      ? formatProblem({ status: undefined, message: objectStatus.result.message, cause })
      : "not read yet";
    const known = isObstacle(phase) && objectStatus?.result.status !== "Unknown";
    const message = known ? formatProblem(problemOf({ member, phase }, commit)) : explanation;
    const unlabelled = this.#selection && !extra && !isSelected(this.#selection, this.#candidate(member));
    const wasUnhealthy =
      unhealthyBefore.has(referenceKey(item)) || (commit !== "" && extra?.unhealthyBeforeApply === true);
    return {
      ...{ group, kind, namespace, name, strategy, actuation },
      status: objectStatus?.result.status ?? "Unknown",
      reconcile: asString(entry?.reconcile),
      sourceHash: asString(entry?.sourceHash),
      message: inTheWay && unlabelled ? `${message} (judged, since its labels are not known)` : message,
      rank: inTheWay ? rankOf({ member, phase }) : undefined,
      unhealthyBefore: (phase === "failed" || phase === "progressing") && wasUnhealthy,
      basis: objectStatus?.result.basis,
      children,
      crashed: cause?.crashedContainer
        ? {
            namespace: cause.namespace ?? namespace,
            pod: cause.object?.name ?? name,
            container: cause.crashedContainer,
          }
        : undefined,
    };
  }
}
