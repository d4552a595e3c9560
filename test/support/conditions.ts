import type { Api, KubeObject, Ref } from "./api.ts";
import type { History } from "./history.ts";

export interface Condition {
  type: string;
  status: string;
  reason: string;
  message: string;
  commit?: string;
  lastUpdateTime?: string;
  lastTransitionTime?: string;
  observedGeneration?: number;
}

export function conditionOf(object: KubeObject | undefined, type = "Stabilizing"): Condition | undefined {
  return object?.status?.conditions?.find((condition: Condition) => condition.type === type);
}

/** A group's entry in `resourceStatuses`. */
export function entryOf(group: KubeObject | undefined, name: string): any {
  return group?.status?.resourceStatuses?.find((entry: any) => entry.name === name);
}

/** Every value that a sync's Stabilizing condition has had since the recorder started. */
export class ConditionRecorder {
  private constructor(readonly history: History) {}

  static async start(api: Api, sync: Ref): Promise<ConditionRecorder> {
    return new ConditionRecorder(await api.watch(sync));
  }

  get latest(): Condition | undefined {
    return conditionOf(this.history.latest);
  }

  /** One entry for each change of status, reason or commit. */
  get transitions(): Condition[] {
    const key = (condition?: Condition) => `${condition?.status} ${condition?.reason} ${condition?.commit}`;
    const conditions = this.history.versions.flatMap((version) => conditionOf(version) ?? []);
    return conditions.filter((condition, index) => key(condition) !== key(conditions[index - 1]));
  }

  /** The reasons published up to now, in order; with `commit`, for that commit alone. */
  async reasons(commit?: string): Promise<string[]> {
    await this.history.catchUp();
    const chosen = this.transitions.filter((condition) => commit === undefined || (condition.commit ?? "") === commit);
    return chosen.map(({ reason }) => reason);
  }

  /** Waits until the condition has this reason, and the commit and message if they are given. */
  until(reason: string, { commit, message, timeout }: { commit?: string; message?: RegExp; timeout?: number } = {}) {
    const matching = () => {
      const { latest } = this;
      const sameCommit = commit === undefined || (latest?.commit ?? "") === commit;
      return latest?.reason === reason && sameCommit && (message?.test(latest.message) ?? true) && latest;
    };
    const describe = () => {
      const seen = this.transitions.map((condition) => `${condition.commit?.slice(0, 7) ?? ""} ${condition.reason}`);
      return `${reason} ${commit?.slice(0, 7) ?? ""} ${message ?? ""}. Seen: ${seen.join(", ")}: ${this.latest?.message}`;
    };
    return this.history.changed.until(matching, describe, timeout);
  }

  stop() {
    this.history.stop();
  }
}
