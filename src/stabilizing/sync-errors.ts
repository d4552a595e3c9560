import type { ObjectReference } from "../configsync/reference.ts";
import { asNumber, asObject, asObjects, asString, asTime, type JsonObject } from "../util/json.ts";
import { conditionOf, type Sync } from "./sync.ts";

/** What a sync's errors mean for one commit. */
export interface Errors {
  /** Why the commit cannot be applied, if it cannot. */
  readonly fatal?: string;
  /** Whether it was the apply that failed, rather than something before it. */
  readonly inApply?: boolean;
  /** A passing error, which a retry will clear. */
  readonly passing?: "rendering" | "dependency";
  /** The objects that are waited for, as `namespace_name_group_kind`. */
  readonly dependencies?: readonly string[];
}

const STAGES = ["source", "rendering", "sync"] as const;
type Stage = (typeof STAGES)[number];

const FAILED_TO: Readonly<Record<Stage, string>> = {
  source: "the source cannot be read",
  rendering: "rendering failed",
  sync: "the apply failed",
};

/** Published for a moment when rendering is turned on or off. */
const TRANSIENT_CODE = "2016";
// The applier's words for an object that it held back for another, and for one held back in turn for that object.
const AWAITS_DEPENDENCY = /skipped (apply|delete) of .*: depend(ency|ent) (apply|delete) reconcile (timeout|pending)/;
const DEPENDENCY = /reconcile (?:timeout|pending): (\S+)/;
const AWAITS_SKIPPED = /skipped (apply|delete) of .*: depend(ency|ent) (apply|delete) actuation skipped/;
/** Enough of an error to tell what it is. */
const EXCERPT = 2000;

/** With `partial`, only some objects are judged, and the apply's errors may be about the others. */
export function errorsOf(sync: Sync, commit: string, partial: boolean): Errors {
  let passing: Errors["passing"];
  let dependencies: Errors["dependencies"];
  let explained = false;
  for (const stage of STAGES) {
    const section = asObject(sync.status[stage]);
    const errors = asObjects(section.errors);
    // Errors of an older commit stay in their section. A failed fetch has no commit at all.
    const relevant = asString(section.commit) === commit || (stage === "source" && !section.commit);
    const count = Math.max(errors.length, countOf(section));
    if (!relevant || count === 0) continue;
    explained = true;
    const texts = errors.map(textOf);
    if (errors.length > 0 && stage !== "sync" && errors.every(({ code }) => code === TRANSIENT_CODE)) {
      passing = "rendering";
    } else if (stage === "sync" && awaitsDependency(texts)) {
      passing ??= partial ? undefined : "dependency";
      if (!partial) dependencies = texts.flatMap((text) => DEPENDENCY.exec(text)?.[1] ?? []);
    } else if (stage !== "sync" || !partial) {
      const first = texts.find((text) => !AWAITS_DEPENDENCY.test(text) && !AWAITS_SKIPPED.test(text)) ?? texts[0];
      return { fatal: describe(FAILED_TO[stage], count, first), inApply: stage === "sync" };
    }
  }
  const syncing = conditionOf(sync, "Syncing") ?? {};
  const listed = asObjects(syncing.errors);
  const count = Math.max(listed.length, countOf(syncing));
  if (explained || count === 0) return { passing, dependencies };
  return { fatal: describe("the sync failed", count, listed.map(textOf)[0]) };
}

/** The sync with only those sections of its status that were reported at a time that passes the test. */
export function reportedWhen(sync: Sync, test: (time: number | undefined) => boolean): Sync {
  const recent = STAGES.filter((stage) => test(asTime(asObject(sync.status[stage]).lastUpdate)));
  return { ...sync, status: Object.fromEntries(recent.map((stage) => [stage, sync.status[stage]])) };
}

/** An object's name in the applier's errors. */
export function applierName({ namespace, name, group, kind }: ObjectReference): string {
  return [namespace, name.replaceAll(":", "__"), group, kind].join("_");
}

function awaitsDependency(texts: readonly string[]): boolean {
  const direct = texts.filter((text) => AWAITS_DEPENDENCY.test(text));
  return direct.length > 0 && direct.length + texts.filter((text) => AWAITS_SKIPPED.test(text)).length >= texts.length;
}

function countOf(section: Readonly<JsonObject>): number {
  return asNumber(asObject(section.errorSummary).totalCount) ?? 0;
}

/** An error's text, without the link that ends each of Config Sync's. */
function textOf(error: JsonObject): string {
  return asString(error.errorMessage)
    .slice(0, EXCERPT)
    .replace(/For more information, see \S+\s*$/, "")
    .trim();
}

function describe(what: string, count: number, first: string | undefined): string {
  return `${what}${count > 1 ? ` with ${count} errors` : ""}${first ? `: ${first}` : ""}`;
}
