import type { ApiRequest } from "../../../src/kube/api.ts";
import { API_VERSIONS, pluralOf, type Json } from "./kinds.ts";
import type { Version } from "./store.ts";

/** One term of a label or field selector. */
interface Requirement {
  readonly path: readonly string[];
  readonly value: string;
  readonly negated: boolean;
}

/** What a list or a watch selects. */
export interface Scope {
  readonly kind: string;
  readonly namespace?: string;
  readonly name?: string;
  /** The selectors' terms, but for the name. */
  readonly requirements?: readonly Requirement[];
}

const KINDS = new Map(Object.keys(API_VERSIONS).map((kind) => [pluralOf(kind), kind]));
const PATH = /^\/(?:api|apis\/[^/]+)\/[^/]+(?:\/namespaces\/([^/]+))?\/([^/]+)(?:\/([^/]+))?/;

function parse(selector: string | undefined, pathOf: (key: string) => string[]): Requirement[] {
  return (selector ? selector.split(",") : []).map((term) => {
    const [, key, operator, value] = /^([\w./-]+)(!=|==?)([\w.-]*)$/.exec(term) ?? [];
    if (!key) throw new Error(`the simulated server cannot read the selector "${selector}"`);
    return { path: pathOf(key), value: value!, negated: operator === "!=" };
  });
}

export function scopeOf({ path, query }: ApiRequest): Scope {
  const [, namespace, plural, name] = PATH.exec(path) ?? [];
  const fields = parse(query?.fieldSelector, (key) => key.split("."));
  const labels = parse(query?.labelSelector, (key) => ["metadata", "labels", key]);
  const byName = fields.find((field) => field.path.join(".") === "metadata.name" && !field.negated);
  const requirements = [...labels, ...fields.filter((field) => field !== byName)];
  return { kind: KINDS.get(plural!) ?? "", namespace, name: name ?? byName?.value, requirements };
}

export function covers({ kind, namespace, name, requirements = [] }: Scope, { ref, object }: Version): boolean {
  if (kind !== ref.kind || (namespace ?? ref.namespace) !== ref.namespace) return false;
  const meets = ({ path, value, negated }: Requirement) =>
    (path.reduce((part: Json, key) => part?.[key], object) === value) !== negated;
  return (name ?? ref.name) === ref.name && requirements.every(meets);
}
