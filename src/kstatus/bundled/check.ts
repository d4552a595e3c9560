import { asObject, asString, isObject, type JsonObject } from "../../util/json.ts";
import { describe, readCondition } from "../conditions.ts";
import { generationOf, isStale, notObserved } from "../generation.ts";
import { liveEntries } from "../parents.ts";
import { resultOf } from "../results.ts";
import type { Result } from "../verdict.ts";
import type { CheckData } from "./format.ts";
import { compilePath, type PathReader, type Scope } from "./path.ts";

/** Returns a result if the check matches the object. */
export type Check = (object: JsonObject) => Result | undefined;

type Test = (scope: Scope) => boolean;

const TEST = /^(!?)(\S+)(?: (==|!=|<|~) (.+))?$/;

export function compileCheck(data: CheckData): Check {
  const sources = data.when?.split(/\s+&&\s+/) ?? [];
  const tests = sources.map(compileTest);
  const conclude = compileConclusion(data, TEST.exec(sources[0] ?? "status")?.[2] ?? "");
  const holds: Test = (scope) => tests.every((test) => test(scope));
  if (data.each === undefined) return (object) => (holds({ object }) ? conclude({ object }, "") : undefined);

  const list = compilePath(data.each);
  return (object) => {
    const found = liveEntries(list({ object }), generationOf(object)).find(([, entry]) => holds({ object, entry }));
    return found && conclude({ object, entry: found[1] }, `${data.each}[${found[0]}]`);
  };
}

function compileTest(source: string): Test {
  const [, not, path = source, operator, operand = ""] = TEST.exec(source) ?? [];
  const left = compilePath(path);
  if (operator === undefined) return (scope) => isSet(left(scope)) !== Boolean(not);
  if (not) throw new Error(`"${source}" has both ! and an operator`);
  if (operator === "~") {
    const pattern = new RegExp(operand);
    return (scope) => pattern.test(textOf(left(scope)));
  }
  const right: PathReader = /^(metadata|spec|status)?\./.test(operand) ? compilePath(operand) : () => operand;
  // A missing count is zero, because of Go's `omitempty`.
  if (operator === "<") return (scope) => Number(left(scope) ?? 0) < Number(right(scope));
  return (scope) =>
    textOf(right(scope))
      .split("|")
      .includes(textOf(left(scope))) ===
    (operator === "==");
}

function isSet(value: unknown): boolean {
  return typeof value === "object" && value !== null ? Object.keys(value).length > 0 : Boolean(value);
}

/** A value as text. For a condition, that is its status. */
function textOf(value: unknown): string {
  if (Array.isArray(value)) return value.map(textOf).join("; ");
  return isObject(value) ? readCondition(value).status : String(value ?? "");
}

/** Builds the verdict from the field that the first test reads. */
function compileConclusion({ then, message }: CheckData, path: string): (scope: Scope, entry: string) => Result {
  const conditionPath = /^.*conditions\[([^\]]+)\]/.exec(path);
  const field = conditionPath?.[0] ?? path;
  const read = compilePath(field);
  const parts = message
    ?.split(/\{(.+?)\}/)
    .map((part, index): PathReader => (index % 2 ? compilePath(part) : () => part));

  return (scope, entry) => {
    const value = read(scope);
    const fullField = field.startsWith(".") ? entry + field : field;
    const generation = generationOf(scope.object);
    if (conditionPath && generation && isStale(asObject(value), generation)) {
      return notObserved("bundled", generation, `${fullField}.observedGeneration`);
    }
    const name = conditionPath?.[1] ?? field.replace(/^(status)?\./, "");
    const text = parts
      ? parts
          .map((part) => textOf(part(scope)))
          .join("")
          .replace(/:? *$/, "")
      : describeValue(name, value, then === "Current" ? "" : asString(asObject(scope.object.status).message));
    return resultOf(then, "bundled", labelOf(scope.entry) + text, fullField);
  };
}

function describeValue(name: string, value: unknown, detail: string): string {
  if (value === undefined || value === null || value === "") return `${name} is not reported yet`;
  if (isObject(value) && "type" in value) return describe(readCondition(value));
  return typeof value === "object" ? `it has a ${name}` : `${name} is ${String(value)}${detail && `: ${detail}`}`;
}

/** Says which parent, listener or domain a message is about. */
function labelOf(entry: JsonObject = {}): string {
  const name = asString(asObject(entry.parentRef ?? entry.ancestorRef ?? entry).name ?? entry.domain ?? entry.branch);
  return name && `${name}: `;
}
