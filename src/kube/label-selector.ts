import { UserError } from "../util/errors.ts";
import type { JsonObject } from "../util/json.ts";
import { oneLine, truncate } from "../util/text.ts";
import { isQualifiedName, isValidLabelValue } from "./validation.ts";

/** A Kubernetes label selector, as `kubectl --selector` takes it. */
export interface LabelSelector {
  /** The canonical form, sent to the API server. It does not depend on order, spacing, or `=` versus `==`. */
  readonly text: string;
  readonly matches: (labels: Readonly<JsonObject>) => boolean;
}

interface Requirement {
  readonly key: string;
  readonly text: string;
  readonly holds: (value: string | undefined) => boolean;
}

const LONGEST = 16_384;
const INTEGER = /^\d{1,18}$/;

const PRESENCE = /^(!?) ?([^ !=<>(),]+)$/;
const COMPARISON = /^([^ !=<>(),]+) ?(==|=|!=|<|>) ?([^ ]*)$/;
const MEMBERSHIP = /^([^ !=<>(),]+) (in|notin) ?\(([^()]*)\)$/;

/** Throws a `UserError` for a malformed selector. An empty one matches everything. */
export function parseLabelSelector(input: string): LabelSelector {
  if (input.length > LONGEST) throw new UserError(`a label selector may have ${LONGEST} characters; shorten it`);
  const text = input.replace(/\s+/g, " ").trim();
  // A comma ends a requirement unless it is inside parentheses.
  const requirements = text ? text.split(/,(?![^(]*\))/).map((term) => parseRequirement(term.trim())) : [];
  return {
    text: [...new Set(requirements.map(({ text }) => text))].sort().join(),
    matches: (labels) =>
      requirements.every(({ key, holds }) => holds(Object.hasOwn(labels, key) ? String(labels[key]) : undefined)),
  };
}

function parseRequirement(term: string): Requirement {
  const [, absent, lone] = PRESENCE.exec(term) ?? [];
  if (lone) {
    return { key: checkedKey(lone), text: `${absent}${lone}`, holds: (value) => (value === undefined) === !!absent };
  }
  const [, key, operator, operand = ""] = COMPARISON.exec(term) ?? MEMBERSHIP.exec(term) ?? [];
  if (!key) throw malformed(term, "a requirement", "write key=value, key!=value, key in (a,b), key or !key");
  if (operator === "<" || operator === ">") return ordering(checkedKey(key), operator, operand);
  const values = operand.split(",").map((value) => checkedValue(value.trim()));
  return membership(checkedKey(key), operator === "!=" || operator === "notin", new Set(values.sort()));
}

function membership(key: string, negated: boolean, values: ReadonlySet<string>): Requirement {
  const list = [...values].join();
  const text = values.size > 1 ? ` ${negated ? "notin" : "in"} (${list})` : `${negated ? "!=" : "="}${list}`;
  return { key, text: key + text, holds: (value) => (value !== undefined && values.has(value)) !== negated };
}

function ordering(key: string, operator: "<" | ">", operand: string): Requirement {
  if (!INTEGER.test(operand)) throw malformed(operand, "a whole number", `give one after ${operator}`);
  const bound = BigInt(operand);
  const holds = (value = ""): boolean =>
    INTEGER.test(value) && (operator === "<" ? BigInt(value) < bound : BigInt(value) > bound);
  return { key, text: `${key}${operator}${bound}`, holds };
}

function checkedKey(key: string): string {
  if (isQualifiedName(key)) return key;
  throw malformed(key, "a label key", "write a name such as team or example.com/team");
}

function checkedValue(value: string): string {
  if (isValidLabelValue(value)) return value;
  throw malformed(value, "a label value", "use up to 63 letters, digits, and -_. between them");
}

function malformed(text: string, expected: string, advice: string): UserError {
  return new UserError(`"${truncate(oneLine(text), 80)}" in the label selector is not ${expected}; ${advice}`);
}
