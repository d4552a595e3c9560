// Observations, records and problems, for the tests of src/history.
import { fold } from "../../src/history/fold.ts";
import { EMPTY_HISTORY } from "../../src/history/record.ts";
import { NOW, reference } from "./fixtures.ts";

export const OWNER = { kind: "RepoSync", namespace: "shop", name: "repo-sync", uid: "sync-uid" } as const;

export const minute = (n: number) => new Date(NOW + n * 60_000).toISOString().replace(".000", "");

export const problem = (name: string, fields: any = {}) => ({
  ...reference(name),
  ...{ message: "0/2 ready", failed: true, inherited: false },
  ...fields,
});

/** A step is `a Failed`, or that and fields for its observation. Step n is at minute n, and at version n + 1. */
export type Step = string | [string, object];

export function observations(steps: readonly Step[]): any[] {
  return steps.map((step, n) => {
    const [text, fields] = typeof step === "string" ? [step] : step;
    const [commit, reason] = text.split(" ");
    const version = { resourceVersion: String(n + 1), time: minute(n) };
    return { ...version, commit, generation: 1, reason, message: "so", first: true, problems: [], ...fields };
  });
}

export const historyOf = (...steps: Step[]) => observations(steps).reduce(fold, EMPTY_HISTORY);

export const changesWith = (lists: any = {}) => ({ changed: [], added: [], pruned: [], unknown: [], ...lists });
