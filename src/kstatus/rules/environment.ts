// CEL as Flux offers it: optional types, and cel-go's strings, sets and encoders. This adds what cel-js lacks.
import { isDeepStrictEqual } from "node:util";
import { Environment, evaluate, type Optional } from "@marcbachmann/cel-js";
import { RE2JS } from "re2js";
import { spend, spendOn, spendOnText } from "./budget.ts";

const CACHED_PATTERNS = 256;
const LONGEST_PATTERN = 4096;
const LONGEST_DURATION = 64;

const patterns = new Map<string, RE2JS>();

/** Compiles a regular expression in RE2's syntax, which matches in linear time. */
export function compilePattern(source: string): RE2JS {
  if (source.length > LONGEST_PATTERN) throw new Error(`a pattern is longer than ${LONGEST_PATTERN} characters`);
  const pattern = patterns.get(source) ?? RE2JS.compile(source);
  if (patterns.size >= CACHED_PATTERNS) patterns.clear();
  patterns.set(source, pattern);
  return pattern;
}

function matches(text: string, source: string): boolean {
  // Charge before compiling, which is expensive even when it fails.
  spend(100 + source.length * 10);
  const pattern = compilePattern(source);
  spendOnText((text.length + 8) * pattern.programSize());
  return pattern.matcher(text).find();
}

function equal(left: unknown, right: unknown): boolean {
  spendOn(left);
  const numbers = [left, right].every((value) => typeof value === "number" || typeof value === "bigint");
  return numbers ? Number(left) === Number(right) : isDeepStrictEqual(left, right);
}

function containsAll(list: unknown[], wanted: unknown[]): boolean {
  return wanted.every((item) => list.some((other) => equal(item, other)));
}

function join(list: unknown[], separator = ""): string {
  spendOnText(list.length * separator.length);
  if (list.some((item) => typeof item !== "string")) throw new Error("join takes a list of strings");
  return list.join(separator);
}

function replace(text: string, old: string, replacement: string, limit = -1n): string {
  const parts = old === "" ? ["", ...text, ""] : text.split(old);
  const kept = limit < 0n ? [] : parts.splice(Number(limit) + 1);
  return [join(parts, replacement), ...kept].join(old);
}

function charAt(text: string, index: bigint): string {
  const characters = [...text];
  if (index < 0n || index > characters.length) throw new Error(`index out of range: ${index}`);
  return characters[Number(index)] ?? "";
}

function format(template: string, values: unknown[]): string {
  let next = 0;
  return template.replace(/%(?:\.(\d{1,2}))?(.?)/g, (clause, precision: string | undefined, verb: string) => {
    if (verb === "%") return "%";
    const value = values[next++];
    if (value === undefined || typeof value === "object") throw new Error(`format has no plain value for ${clause}`);
    if (verb === "s" || (verb === "d" && typeof value === "bigint")) return String(value);
    if (verb === "f") return Number(value).toFixed(Number(precision ?? 6));
    throw new Error(`format cannot apply ${clause}`);
  });
}

function duration(text: string): unknown {
  // cel-js reads a duration with a regular expression that backtracks.
  if (text.length > LONGEST_DURATION) throw new Error("invalid duration");
  spend(100);
  return evaluate("duration(text)", { text: text === "0" ? "0s" : text });
}

function isZero(value: unknown): boolean {
  if (value instanceof Map) return value.size === 0;
  return Array.isArray(value) || value instanceof Uint8Array ? value.length === 0 : !value;
}

/** The names that start with `_` are those that `rewrite` calls. */
const FUNCTIONS: Readonly<Record<string, (...values: never[]) => unknown>> = {
  "_step(int, A): A": (steps: bigint, value: unknown) => (spend(Number(steps)), value),
  "_read(A): A": (value: unknown) => (spendOn(value), value),
  "_matches(string, string): bool": matches,
  "_duration(string): google.protobuf.Duration": duration,
  "_join(list): string": join,
  "_join(list, string): string": join,
  "_isZero(dyn): bool": isZero,
  "_sets_contains(list, list): bool": containsAll,
  "_sets_equivalent(list, list): bool": (a: unknown[], b: unknown[]) => containsAll(a, b) && containsAll(b, a),
  "_sets_intersects(list, list): bool": (a: unknown[], b: unknown[]) => a.some((item) => containsAll(b, [item])),
  "_strings_quote(string): string": (text: string) => JSON.stringify(text),
  "_base64_encode(bytes): string": (bytes: Uint8Array) => Buffer.from(bytes).toString("base64"),
  "_base64_decode(string): bytes": (text: string) => new Uint8Array(Buffer.from(text, "base64")),
  "int(google.protobuf.Timestamp): int": (time: Date) => BigInt(Math.floor(time.getTime() / 1000)),
  "string(google.protobuf.Timestamp): string": (time: Date) => time.toISOString().replace(".000Z", "Z"),
  "string(google.protobuf.Duration): string": String,
  "string.charAt(int): string": charAt,
  "string.format(list): string": format,
  "string.replace(string, string): string": replace,
  "string.replace(string, string, int): string": replace,
  "string.reverse(): string": (text: string) => [...text].reverse().join(""),
};

export const environment = new Environment({
  unlistedVariablesAreDyn: true,
  enableOptionalTypes: true,
  // Flux parses an expression and never type-checks it, so mixed literals pass.
  homogeneousAggregateLiterals: false,
  limits: { maxDepth: 500 },
});
for (const [signature, handler] of Object.entries(FUNCTIONS)) environment.registerFunction(signature, handler);
environment.registerOperator("optional<A> == optional<A>", (left: Optional, right: Optional) =>
  equal(left.orValue(undefined), right.orValue(undefined)),
);
