// Selects the objects of an inventory that are evaluated, by `--only` and `--ignore`.
import type { ObjectReference } from "../../configsync/reference.ts";
import { parseLabelSelector } from "../../kube/label-selector.ts";
import { isLooseDNS1123Label } from "../../kube/validation.ts";
import { UserError } from "../../util/errors.ts";
import type { JsonObject } from "../../util/json.ts";
import { truncate } from "../../util/text.ts";

export interface Candidate {
  readonly item: ObjectReference;
  /** Undefined if the object does not exist, cannot be read, or was last read before it was applied. */
  readonly labels: Readonly<JsonObject> | undefined;
}

/** Returns undefined if the answer depends on labels that are not known. */
type Matcher = (candidate: Candidate) => boolean | undefined;

interface Term {
  readonly text: string;
  readonly matches: Matcher;
}

export interface Selection {
  readonly only: readonly Term[];
  readonly ignore: readonly Term[];
}

const SELECTOR = /[=!<>(]/;
const OBJECT = /^([A-Za-z][-A-Za-z0-9]*)(?:\.([-a-z0-9.]+))?\/(?:([-a-z0-9]+)\/)?([^/\s,]+)$/;

/** Undefined if neither flag was given, which selects everything. */
export function parseSelection(only: readonly string[], ignore: readonly string[]): Selection | undefined {
  if (only.length + ignore.length === 0) return undefined;
  const parse = (flag: string, texts: readonly string[]): Term[] =>
    texts.map((text) => ({ text: `${flag} ${text}`, matches: parseMatcher(flag, text.trim()) }));
  return { only: parse("--only", only), ignore: parse("--ignore", ignore) };
}

function parseMatcher(flag: string, text: string): Matcher {
  if (SELECTOR.test(text)) {
    const selector = parseLabelSelector(text);
    return ({ labels }) => labels && selector.matches(labels);
  }
  if (isLooseDNS1123Label(text)) {
    return ({ item }) => item.namespace === text || (item.kind === "Namespace" && !item.group && item.name === text);
  }
  const [, kind, group, namespace, name] = OBJECT.exec(text) ?? [];
  if (!kind) {
    throw new UserError(
      `${flag} "${truncate(text, 80)}" is not a namespace, Kind/name or label selector; ` +
        "write shop, Deployment/web or team=shop, and repeat the flag for more",
    );
  }
  return ({ item }) =>
    item.name === name &&
    item.kind.toLowerCase() === kind.toLowerCase() &&
    item.group === (group ?? item.group) &&
    item.namespace === (namespace ?? item.namespace);
}

/** Undefined if the answer depends on labels that are not known. Such an object must still be evaluated. */
export function isSelected({ only, ignore }: Selection, candidate: Candidate): boolean | undefined {
  const wanted = only.length === 0 || anyOf(only.map(({ matches }) => matches(candidate)));
  const ignored = anyOf(ignore.map(({ matches }) => matches(candidate)));
  if (wanted === false || ignored === true) return false;
  return wanted === true && ignored === false ? true : undefined;
}

/**
 * An error message if one term, or the selection as a whole, matches nothing. Unknown labels count as a possible match
 * unless `final` is set.
 */
export function mismatchOf(selection: Selection, candidates: readonly Candidate[], final: boolean): string | undefined {
  const matchesNothing = (matches: Matcher): boolean =>
    candidates.every((candidate) => !(matches(candidate) ?? !final));
  const unmatched = [...selection.only, ...selection.ignore].find(({ matches }) => matchesNothing(matches));
  if (unmatched) return `${unmatched.text} matches nothing in the inventory; see what it holds with status --resources`;
  const empty = matchesNothing((candidate) => isSelected(selection, candidate));
  return empty ? "--ignore leaves nothing to judge; narrow it" : undefined;
}

function anyOf(answers: readonly (boolean | undefined)[]): boolean | undefined {
  return answers.includes(true) || (answers.includes(undefined) ? undefined : false);
}
