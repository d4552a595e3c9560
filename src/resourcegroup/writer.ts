import type { Group } from "../inventory/group.ts";
import type { GroupView } from "../inventory/group-view.ts";
import type { Member } from "../inventory/member.ts";
import type { StatusSchema } from "../kube/conditions.ts";
import { BLIND_AFTER } from "../kube/sight.ts";
import type { Plan, StatusWriter } from "../kube/status-writer.ts";
import type { JsonObject } from "../util/json.ts";
import { clearingPatch, groupPatch, SHEDDING, type Finding } from "./rule.ts";

/** `auto` leaves alone a group that the stock controller has written. */
export type GroupStatusMode = "auto" | "always" | "never";

const WRITE_INTERVAL = 1000;
/** How long a write waits for reads. After that, the objects that are still unread keep their stored entries. */
const PATIENCE = 2000;
/** etcd takes 1.5 MiB by default. The rest is room for metadata, and for the reconciler to add to the spec. */
const SIZE_BUDGET = 1_450_000;
/** The bytes of a spec entry besides its four values. */
const REFERENCE_OVERHEAD = 48;

const IDLE: Plan = { wakeAt: Infinity };

/** Decides when a group's status is written, and with what. */
export class GroupWriter implements StatusWriter<Group> {
  readonly #view: Pick<GroupView, "members" | "since" | "loading">;
  readonly #mode: GroupStatusMode;
  #lastWrite = -Infinity;
  #waitingSince: number | undefined;
  #everPlanned = false;
  /** The step of `SHEDDING` that was last planned. */
  #shed = 0;
  /** The least that must be shed, where the server has refused more, and the generation that it refused it for. */
  #floor = { shed: 0, generation: 0 };
  #generation = 0;

  constructor(view: Pick<GroupView, "members" | "since" | "loading">, mode: GroupStatusMode) {
    this.#view = view;
    this.#mode = mode;
  }

  /** Whether a read that changes no verdict could still let a write go ahead. */
  get awaitsReads(): boolean {
    return this.#waitingSince !== undefined;
  }

  plan(group: Group, schema: StatusSchema, now: number): Plan {
    if (this.#mode === "never" || (this.#mode === "auto" && group.stockControlled)) return IDLE;
    if (!group.inStep && !group.statusDisabled) return IDLE;
    const allowedAt = this.#lastWrite + WRITE_INTERVAL;
    if (now < allowedAt) return { wakeAt: allowedAt, waiting: true };
    if (group.statusDisabled) return { ...IDLE, patch: clearingPatch(group) };

    const { members, since } = this.#view;
    const patienceEnds = (this.#waitingSince ?? now) + (this.#everPlanned ? PATIENCE : BLIND_AFTER);
    const wait = (): Plan => {
      this.#waitingSince ??= now;
      return { wakeAt: patienceEnds, waiting: true };
    };
    const loading = this.#view.loading || members.some((member) => !member.observation && member.sight !== "broken");
    if (loading && now < patienceEnds) return wait();

    // The watch of an object may lag behind the group's. A verdict from before the apply is not published as its result.
    const isStale = (member: Member): boolean =>
      member.readAt <= since && member.item.actuation !== "Pending" && member.sight !== "blind";
    const stale = members.filter(isStale);
    if (
      stale.length > 0 &&
      this.#fit(
        group,
        this.#findings(() => true),
        schema,
        now,
      )
    ) {
      for (const { slot } of stale) slot?.confirm(since);
      if (now < patienceEnds && stale.some(({ sight }) => sight !== "broken")) return wait();
      this.#waitingSince ??= now;
    } else {
      this.#waitingSince = loading ? (this.#waitingSince ?? now) : undefined;
      if (stale.length > 0) return IDLE;
    }
    this.#everPlanned = true;
    const findings = this.#findings((member) => !isStale(member));
    return { ...IDLE, patch: this.#fit(group, findings, schema, now) };
  }

  sending(now: number): void {
    this.#lastWrite = now;
  }

  shrink(): boolean {
    if (this.#shed === SHEDDING.length - 1) return false;
    this.#floor = { shed: this.#shed + 1, generation: this.#generation };
    return true;
  }

  #findings(believed: (member: Member) => boolean): Finding[] {
    const subgroupsLoading = this.#view.loading;
    return this.#view.members.map((member) => {
      const { item, branch } = member;
      const known = believed(member) && !(subgroupsLoading && branch !== undefined);
      return { item, branch, seen: known ? member.observation : undefined };
    });
  }

  /** The patch with the most detail that fits. */
  #fit(group: Group, findings: readonly Finding[], schema: StatusSchema, now: number): JsonObject | undefined {
    this.#generation = group.generation;
    const specSize = group.items.reduce(
      (sum, { group, kind, namespace, name }) =>
        sum + REFERENCE_OVERHEAD + group.length + kind.length + namespace.length + name.length,
      0,
    );
    for (this.#shed = this.#floor.generation === group.generation ? this.#floor.shed : 0; ; this.#shed++) {
      const patch = groupPatch(group, findings, schema, this.#shed, now);
      if (!patch || this.#shed === SHEDDING.length - 1) return patch;
      if (specSize + Buffer.byteLength(JSON.stringify(patch)) <= SIZE_BUDGET) return patch;
    }
  }
}
