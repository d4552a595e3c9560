import { groupKindOf } from "../../kstatus/identity.ts";
import { compileRules, EXPRESSIONS, type ExpressionName, type RuleSource } from "../../kstatus/rules/compile.ts";
import type { RuleSet } from "../../kstatus/rules/rule-set.ts";
import { isKindName } from "../../kube/validation.ts";
import { UserError } from "../../util/errors.ts";
import { asObject, asString, isObject } from "../../util/json.ts";
import type { TextFile } from "../../util/read-text.ts";
import { parseYaml, type YamlDocument } from "../files/yaml-documents.ts";

type Path = readonly (string | number)[];

const NAMES = Object.keys(EXPRESSIONS) as ExpressionName[];
const IGNORE_GENERATION = "ignoreObservedGeneration";
const KEYS = ["apiVersion", "kind", ...NAMES, IGNORE_GENERATION];
const SHAPE = "write a list of {apiVersion, kind, current}, or a Flux Kustomization with spec.healthCheckExprs";

export function parseRules(files: readonly TextFile[]): RuleSet {
  return compileRules(files.flatMap(rulesOfFile));
}

function rulesOfFile(file: TextFile): RuleSource[] {
  const lists = parseYaml(file).flatMap((document) => findRules(document, document.value, []));
  // A file is briefly empty while it is being rewritten. Refuse that, so that a reload does not drop its rules.
  if (lists.length === 0) throw new UserError(`${file.name}:1: it holds no rules; ${SHAPE}, or [] for none`);
  return lists.flat();
}

/** The lists of rules under a value. Other objects in the same file as a Kustomization are skipped. */
function findRules(document: YamlDocument, value: unknown, path: Path): RuleSource[][] {
  if (Array.isArray(value)) return [value.map((rule, index) => readRule(document, rule, [...path, index]))];
  if (!isObject(value)) throw new UserError(`${document.placeOf(path)}: this is not a list of rules; ${SHAPE}`);
  if (NAMES.some((name) => name in value)) return [[readRule(document, value, path)]];
  if (Array.isArray(value.items)) {
    return value.items.flatMap((item, index) => findRules(document, item, [...path, "items", index]));
  }
  const [holder, holderPath] = "spec" in value ? [asObject(value.spec), [...path, "spec"]] : [value, path];
  if (holder.healthCheckExprs === undefined) return [];
  return findRules(document, holder.healthCheckExprs, [...holderPath, "healthCheckExprs"]);
}

function readRule(document: YamlDocument, rule: unknown, path: Path): RuleSource {
  const place = document.placeOf(path);
  const placeOf = (key: string): string => document.placeOf([...path, key]);
  if (!isObject(rule)) throw new UserError(`${place}: this is not a rule; ${SHAPE}`);

  for (const [key, value] of Object.entries(rule)) {
    if (!KEYS.includes(key)) throw new UserError(`${placeOf(key)}: a rule has no "${key}"; use ${KEYS.join(", ")}`);
    if (key === IGNORE_GENERATION && value !== null && typeof value !== "boolean") {
      throw new UserError(`${placeOf(key)}: "${key}" is not a boolean; write true or false, without quotes`);
    }
    if (value !== null && typeof value !== "string" && typeof value !== "boolean") {
      throw new UserError(`${placeOf(key)}: "${key}" is not a string; put it in quotes`);
    }
  }
  const textOf = (key: string): string => String(rule[key] ?? "").trim();
  for (const key of ["apiVersion", "current"]) {
    if (textOf(key) === "") throw new UserError(`${place}: this rule has no "${key}"; add it`);
  }
  // Kubernetes reads an apiVersion with no slash as a core version, so a group name alone would match nothing.
  if (!/^([a-z0-9.-]+\/[^/]+|v\d\w*)$/.test(asString(rule.apiVersion))) {
    throw new UserError(`${placeOf("apiVersion")}: "${textOf("apiVersion")}" is no apiVersion; write GROUP/VERSION`);
  }
  if (rule.kind && !isKindName(asString(rule.kind))) {
    throw new UserError(`${placeOf("kind")}: "${textOf("kind")}" is no kind; write it as the object does`);
  }
  const expressions = NAMES.map((name) => ({ name, text: textOf(name), place: placeOf(name) }));
  return {
    place,
    ...groupKindOf(rule),
    ignoreObservedGeneration: rule[IGNORE_GENERATION] === true,
    expressions: expressions.filter(({ text }) => text !== ""),
  };
}
