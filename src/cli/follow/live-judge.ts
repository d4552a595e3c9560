import type { GroupView } from "../../inventory/group-view.ts";
import type { Member } from "../../inventory/member.ts";
import { explanationOf } from "../../inventory/objects/observation.ts";
import { referenceKey } from "../../inventory/reference.ts";
import type { Mirror } from "../../kube/mirror.ts";
import { entryFor } from "../../resourcegroup/entry.ts";
import { isAbout, readCondition, type Stabilizing } from "../../stabilizing/condition.ts";
import { causeOf } from "../../stabilizing/message.ts";
import { entryOf } from "../../stabilizing/patch.ts";
import { isObstacle, STANDINGS } from "../../stabilizing/standing.ts";
import { isSyncing, type Sync } from "../../stabilizing/sync.ts";
import type { Timing } from "../../stabilizing/timing.ts";
import { SyncTracker } from "../../stabilizing/tracker.ts";
import { asString } from "../../util/json.ts";
import { publishedFinding } from "../report/published.ts";
import type { Finding, ObjectRow, Subject } from "../report/finding.ts";
import { isSelected, mismatchOf, type Candidate, type Selection } from "./selection.ts";
import { traitsOf } from "./traits.ts";

export interface JudgeOptions {
  readonly timing: Timing;
  readonly selection?: Selection;
}

const BARE = { conditions: false, sourceHash: false };

/** Judges one subject as the controller would, and keeps the condition in memory in place of writing it. */
export class LiveJudge {
  readonly view: GroupView;
  readonly #tracker: SyncTracker;
  readonly #selection: Selection | undefined;
  /** Each member as the selection last saw it. */
  readonly #candidates = new WeakMap<Member, Candidate>();
  #standing: Stabilizing | undefined;

  constructor(view: GroupView, mirror: Mirror<Sync> | undefined, options: JudgeOptions, changed: () => void) {
    this.view = view;
    const { timing, selection } = options;
    const select = selection && ((member: Member, fresh: boolean): boolean => this.#select(selection, member, fresh));
    this.#selection = selection;
    this.#tracker = new SyncTracker(view, mirror, { timing, select }, changed);
  }

  close(): void {
    this.#tracker.close();
  }

  /** `ailing` holds the keys of the objects that were seen to be unhealthy under the commit before. */
  assess(subject: Subject, ailing: ReadonlySet<string>, now: number): { finding: Finding; wakeAt: number } {
    const { decision, wakeAt } = this.#tracker.assess(this.#standing, now);
    if (decision) this.#standing = readCondition([entryOf(decision, decision.describe().message, this.#standing, now)]);
    const { commit, stale } = publishedFinding(subject);
    const rollout = { commit, generation: subject.sync?.generation ?? 0 };
    const verdict = this.#standing && isAbout(this.#standing, rollout) ? this.#standing : undefined;
    const syncing = subject.sync !== undefined && isSyncing(subject.sync);
    const selection = this.#selection;
    const finding: Finding = {
      ...{ ...subject, commit, stale, verdict, origin: "live" },
      current: decision !== undefined && verdict !== undefined,
      lacks: this.#lacks(),
      objects: () => this.#judged().map((member) => this.#row(member, commit, syncing, ailing)),
      mismatch:
        selection &&
        ((final) =>
          mismatchOf(
            selection,
            this.view.members.map((member) => this.#candidate(member)),
            final,
          )),
    };
    return { finding, wakeAt };
  }

  /** A commit can change labels, so only those read after its apply may leave an object out. */
  #select(selection: Selection, member: Member, fresh: boolean): boolean {
    const candidate = { item: member.item, labels: fresh ? traitsOf(member)?.labels : undefined };
    this.#candidates.set(member, candidate);
    const selected = isSelected(selection, candidate);
    if (selected === undefined && !fresh && member.observation) member.slot?.confirm(member.readAt);
    return selected !== false;
  }

  #candidate(member: Member): Candidate {
    return this.#candidates.get(member) ?? { item: member.item, labels: undefined };
  }

  #judged(): Member[] {
    const selection = this.#selection;
    return this.view.members.filter((member) => !selection || isSelected(selection, this.#candidate(member)) !== false);
  }

  #lacks(): Finding["lacks"] {
    const { tally } = this.#tracker;
    if (this.view.loading || !tally || tally.counts.loading > 0) return "objects";
    return [...tally.obstacles].some(({ inquiring }) => inquiring) ? "causes" : undefined;
  }

  #row(member: Member, commit: string, syncing: boolean, ailing: ReadonlySet<string>): ObjectRow {
    const { item, observation } = member;
    const { group, kind, namespace, name, strategy, actuation } = item;
    const standing = this.#tracker.tally?.standingOf(member) ?? "loading";
    // Until the apply has ended, an object that is not applied is no news.
    const inTheWay = isObstacle(standing) && !(standing === "pending" && syncing);
    const troubled = standing === "failed" || standing === "rolling";
    const entry = observation ? entryFor(item, observation, "", BARE, 0) : item.entry;
    const explanation = observation ? explanationOf(observation) : "not read yet";
    const known = isObstacle(standing) && observation?.judgement.status !== "Unknown";
    const cause = known ? causeOf({ member, standing }, commit) : explanation;
    const unlabelled = this.#selection && !traitsOf(member) && !isSelected(this.#selection, this.#candidate(member));
    const before = ailing.has(referenceKey(item)) || (commit !== "" && traitsOf(member)?.troubledBeforeApply === true);
    return {
      ...{ group, kind, namespace, name, strategy, actuation },
      status: observation?.judgement.status ?? "Unknown",
      reconcile: asString(entry?.reconcile),
      message: inTheWay && unlabelled ? `${cause} (judged, since its labels are not known)` : cause,
      rank: inTheWay ? STANDINGS.indexOf(standing) : undefined,
      unhealthyBefore: troubled && before,
    };
  }
}
