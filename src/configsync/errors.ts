// The one interpretation of the errors in a sync's status: which belong to a commit, and which stand in its way.
import { groupBy } from "../util/collections.ts";
import { asNumber, asObject, asObjects, asString, type JsonObject } from "../util/json.ts";
import { listSome } from "../util/text.ts";
import { classOf, ERROR_CODES, type ErrorClass } from "./error-codes.ts";
import { describeKind, describeReference, type ObjectReference } from "./reference.ts";
import { stageOf, STAGES, type Stage, type SyncResource } from "./sync.ts";

export type GroupKind = Pick<ObjectReference, "group" | "kind">;

/** The errors that one part of the status reports. */
export interface SyncErrors {
  /** `Syncing` is for errors that only the condition of that name reports. */
  readonly stage: Stage | "Syncing";
  /** The class of the worst of them. */
  readonly type: ErrorClass;
  /** How many are not notes. Config Sync truncates long lists, so this can be more than it lists. */
  readonly count: number;
  /** The message that best explains them, as stored. Empty if none is listed. */
  readonly message: string;
  /** For a dependency wait, the objects that are waited for, in the form of `applierName`. */
  readonly dependencies: readonly string[];
  /** The kinds that the cluster does not serve, each once, in order. */
  readonly kinds: readonly GroupKind[];
  /** A sentence for each code that is a note. It changes only when the objects that it names do. */
  readonly notes: readonly string[];
}

interface ListedError {
  readonly code: string;
  readonly class: ErrorClass;
  readonly message: string;
  readonly objects: readonly ObjectReference[];
  /** For a dependency wait, what it waits for. Undefined if its dependency was skipped too. */
  readonly dependency?: string;
  /** For an unknown kind. */
  readonly kind?: GroupKind;
}

const WORST_FIRST: readonly ErrorClass[] = ["fatal", "transient", "dependencyWait", "unknownKind", "note"];
// A dependency wait has the same code as any failed apply, so only the applier's wording tells them apart.
const WAITS_FOR_DEPENDENCY =
  /skipped (?:apply|delete) of .*: depend(?:ency|ent) (?:apply|delete) reconcile (?:timeout|pending)(?:: (\S+))?/;
const DEPENDENCY_WAS_SKIPPED = /skipped (apply|delete) of .*: depend(ency|ent) (apply|delete) actuation skipped/;
const QUOTED_KIND = /the type "([^."]+)\.?([^"]*)"/;
/** How much of a message is matched. */
const HEAD_LENGTH = 2000;
const NAMES_LISTED = 3;

/** The errors about a commit, in the order of the stages. `when` can leave out a stage by the time of its report. */
export function errorsAt(
  sync: SyncResource,
  commit: string,
  when: (reportedAt: number | undefined) => boolean = () => true,
): SyncErrors[] {
  const stages = stagesAbout(sync, commit);
  const byStage = stages
    .filter((stage) => when(stageOf(sync, stage).updatedAt))
    .flatMap((stage) => classify(stage, asObject(sync.status[stage])) ?? []);
  if (byStage.some(({ type }) => type !== "note")) return byStage;

  // The condition only sums up the stages, so it counts only if it has errors that they do not.
  const syncing = syncingEntryOf(sync);
  const reported = stages.reduce((sum, stage) => sum + countOf(asObject(sync.status[stage])), 0);
  const bySyncing = countOf(syncing) > reported ? classify("Syncing", syncing) : undefined;
  return bySyncing ? [...byStage, bySyncing] : byStage;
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

/** `the cluster does not serve Widget.example.com`. */
export function describeUnknownKinds(kinds: readonly GroupKind[]): string {
  return `the cluster does not serve ${listOf(kinds.map(describeKind))}`;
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

function countOf({ errors, errorSummary }: Readonly<JsonObject>): number {
  return Math.max(asObjects(errors).length, asNumber(asObject(errorSummary).totalCount) ?? 0);
}

function classify(stage: SyncErrors["stage"], section: Readonly<JsonObject>): SyncErrors | undefined {
  const total = countOf(section);
  if (total === 0) return undefined;
  const errors = asObjects(section.errors).map((error) => parseError(error, stage));
  const notes = errors.filter((error) => error.class === "note");
  const worst = WORST_FIRST.map((type) => errors.find((error) => error.class === type)).find(Boolean);
  const dependencies = errors.flatMap(({ dependency }) => dependency ?? []);
  const kinds = new Map(errors.flatMap(({ kind }) => (kind ? [[describeKind(kind), kind] as const] : [])));

  let type = worst?.class ?? "fatal";
  // A chain of skipped objects is a wait only if it starts with one.
  if (type === "dependencyWait" && dependencies.length === 0) type = "fatal";
  // The errors that a truncated list leaves out may be anything, so it cannot show that everything was applied.
  const hidden = type === "note" && total > errors.length;
  return {
    stage,
    type: hidden ? "fatal" : type,
    count: total - notes.length,
    message: hidden ? "" : (worst?.message ?? ""),
    dependencies: dependencies.filter(Boolean),
    kinds: [...kinds].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, kind]) => kind),
    notes: describeNotes(notes),
  };
}

function parseError(error: JsonObject, stage: SyncErrors["stage"]): ListedError {
  const [code, message] = [asString(error.code), messageOf(error)];
  const objects = asObjects(error.errorResources).map(objectOf);
  const head = message.slice(0, HEAD_LENGTH);
  // A reconciler other than Config Sync's may give no code.
  const listed = { code, message, objects, class: classOf(code || "2009", stage) };
  if (listed.class === "dependencyWait") {
    const wait = WAITS_FOR_DEPENDENCY.exec(head);
    if (wait) return { ...listed, dependency: wait[1] ?? "" };
    return DEPENDENCY_WAS_SKIPPED.test(head) ? listed : { ...listed, class: "fatal" };
  }
  if (listed.class === "unknownKind") {
    const [, quotedKind = "", quotedGroup = ""] = QUOTED_KIND.exec(head) ?? [];
    const { group, kind } = objects.find((object) => object.kind) ?? { group: quotedGroup, kind: quotedKind };
    // Nothing could tell whether a kind that is not named has arrived.
    return kind ? { ...listed, kind: { group, kind } } : { ...listed, class: "fatal" };
  }
  return listed;
}

function objectOf({ gvk, namespace, name }: JsonObject): ObjectReference {
  const { group, kind } = asObject(gvk);
  return { group: asString(group), kind: asString(kind), namespace: asString(namespace), name: asString(name) };
}

/** Config Sync's own text is left out, since that of a fight holds a rate that keeps changing. */
function describeNotes(notes: readonly ListedError[]): string[] {
  return [...groupBy(notes, ({ code }) => code)].map(([code, errors]) => {
    const names = errors.flatMap(({ objects }) => objects.filter(({ name }) => name).map(describeReference));
    return `${ERROR_CODES.get(code)?.note} ${listOf(names) || "an object"} (KNV${code})`;
  });
}

/** The first few names in order, and how many more there are. */
function listOf(names: readonly string[]): string {
  return listSome([...new Set(names)].sort(), NAMES_LISTED);
}

function messageOf({ errorMessage }: JsonObject): string {
  return asString(errorMessage);
}
