// The one interpretation of the errors in a sync's status: which belong to a commit, and which a retry will clear.
import { asNumber, asObject, asObjects, asString, type JsonObject } from "../util/json.ts";
import type { ObjectReference } from "./reference.ts";
import { stageOf, STAGES, type Stage, type SyncResource } from "./sync.ts";

/** The errors that one part of the status reports. */
export interface SyncErrors {
  /** `Syncing` is for errors that only the condition of that name reports. */
  readonly stage: Stage | "Syncing";
  /**
   * fatal: the commit cannot be applied.
   * renderingToggled: rendering is being turned on or off, and the reconciler is about to be replaced.
   * dependencyWait: the applier skipped some objects until those that they depend on are ready, and will retry.
   */
  readonly type: "fatal" | "renderingToggled" | "dependencyWait";
  /** Config Sync truncates long lists, so this can be more than it lists. */
  readonly count: number;
  /** The message that best explains them, as stored. Empty if none is listed. */
  readonly message: string;
  /** For a dependency wait, the objects that are waited for, in the form of `applierName`. */
  readonly dependencies: readonly string[];
}

/** Config Sync publishes this code for a moment when rendering is turned on or off. */
const TRANSIENT_CODE = "2016";
// A dependency wait has the same code as any failed apply, so only the applier's wording tells them apart.
const WAITS_FOR_DEPENDENCY =
  /skipped (apply|delete) of .*: depend(ency|ent) (apply|delete) reconcile (timeout|pending)/;
const DEPENDENCY_WAS_SKIPPED = /skipped (apply|delete) of .*: depend(ency|ent) (apply|delete) actuation skipped/;
const DEPENDENCY = /reconcile (?:timeout|pending): (\S+)/;
/** How much of a message is looked at. */
const EXCERPT_LENGTH = 2000;

/** The errors about a commit, in the order of the stages. `when` can leave out a stage by the time of its report. */
export function errorsAt(
  sync: SyncResource,
  commit: string,
  when: (reportedAt: number | undefined) => boolean = () => true,
): SyncErrors[] {
  const byStage = stagesAbout(sync, commit)
    .filter((stage) => when(stageOf(sync, stage).updatedAt))
    .flatMap((stage) => classify(stage, asObject(sync.status[stage])) ?? []);
  // The condition only sums up the stages, so it counts only when they report nothing.
  const bySyncing = byStage.length > 0 ? undefined : classify("Syncing", syncingEntryOf(sync));
  return bySyncing ? [bySyncing] : byStage;
}

/** Every message that the status lists about a commit, each once. */
export function errorMessagesAt(sync: SyncResource, commit: string): string[] {
  const sections = [...stagesAbout(sync, commit).map((stage) => asObject(sync.status[stage])), syncingEntryOf(sync)];
  return [...new Set(sections.flatMap(({ errors }) => asObjects(errors).map(messageOf)))];
}

/** Whether the source could not be fetched at all, which blocks every commit. */
export function hasFetchFailed(sync: SyncResource): boolean {
  return errorsAt(sync, "").some(({ stage }) => stage === "source");
}

/** The start of a message, without the link that Config Sync ends each one with. */
export function excerptOf(message: string): string {
  return message
    .slice(0, EXCERPT_LENGTH)
    .replace(/For more information, see \S+\s*$/, "")
    .trim();
}

/** How the applier names an object in its errors. */
export function applierName({ namespace, name, group, kind }: ObjectReference): string {
  return [namespace, name.replaceAll(":", "__"), group, kind].join("_");
}

/** A stage keeps an older commit's errors until it runs again. A failed fetch names no commit. */
function stagesAbout(sync: SyncResource, commit: string): Stage[] {
  return STAGES.filter((stage) => {
    const reported = stageOf(sync, stage).commit;
    return reported === commit || (stage === "source" && reported === "");
  });
}

function syncingEntryOf({ conditions }: SyncResource): Readonly<JsonObject> {
  return asObject(conditions.find(({ type }) => type === "Syncing"));
}

function classify(stage: SyncErrors["stage"], section: Readonly<JsonObject>): SyncErrors | undefined {
  const errors = asObjects(section.errors).map((error) => {
    const message = messageOf(error);
    const excerpt = excerptOf(message);
    const waits = WAITS_FOR_DEPENDENCY.test(excerpt);
    const skipped = waits || DEPENDENCY_WAS_SKIPPED.test(excerpt);
    return { message, excerpt, waits, skipped, transient: error.code === TRANSIENT_CODE };
  });
  const count = Math.max(errors.length, asNumber(asObject(section.errorSummary).totalCount) ?? 0);
  if (count === 0) return undefined;

  const message = (errors.find(({ skipped, transient }) => !skipped && !transient) ?? errors[0])?.message ?? "";
  const beforeApply = stage === "source" || stage === "rendering";
  if (beforeApply && errors.length > 0 && errors.every(({ transient }) => transient)) {
    return { stage, type: "renderingToggled", count, message, dependencies: [] };
  }
  if (stage === "sync" && errors.some(({ waits }) => waits) && errors.every(({ skipped }) => skipped)) {
    const dependencies = errors.flatMap(({ excerpt }) => DEPENDENCY.exec(excerpt)?.[1] ?? []);
    return { stage, type: "dependencyWait", count, message, dependencies };
  }
  return { stage, type: "fatal", count, message, dependencies: [] };
}

function messageOf({ errorMessage }: JsonObject): string {
  return asString(errorMessage);
}
