import { isStackOverflow, messageOf, UserError } from "../../util/errors.ts";
import { asObject, asString, isObject } from "../../util/json.ts";
import type { TextFile } from "../../util/read-text.ts";

/** The objects in a file, in order, with lists flattened. Other values are kept, so that each gets an Unknown row. */
export async function parseObjects(file: TextFile): Promise<unknown[]> {
  const documents = await parseDocuments(file);
  if (documents.length > 0 && documents.every((document) => typeof document !== "object")) {
    throw new UserError(`${file.name}: it holds text, not objects; give the output of kubectl get -o yaml or -o json`);
  }
  // A loop, since Lists may nest deeper than the stack.
  const objects: unknown[] = [];
  const rest = documents.flat().reverse();
  while (rest.length > 0) {
    const value = rest.pop();
    const items = itemsOf(value);
    if (!items) objects.push(value);
    else for (const item of items.reverse()) rest.push(item);
  }
  return objects;
}

async function parseDocuments(file: TextFile): Promise<unknown[]> {
  const json = /^\s*[[{]/.test(file.text) ? parseJsonStream(file) : undefined;
  if (Array.isArray(json)) return json;
  // Flow-style YAML, and JSON with comments or `---`, also start with a bracket, so try YAML next.
  const { parseYaml } = await import("../files/yaml-documents.ts");
  if (json && !mayBeYaml(file.text)) throw json;
  try {
    return parseYaml(file).map(({ value }) => value);
  } catch (error) {
    if (isStackOverflow(error)) throw new UserError(`${file.name}: it is nested too deeply for YAML; give it as JSON`);
    throw json && /^\s*[[{][\s[{]*"/.test(file.text) ? json : error;
  }
}

/** The YAML parser takes seconds per megabyte, so a large file with no `---` is assumed to be broken JSON. */
function mayBeYaml(text: string): boolean {
  return text.length < 2 ** 20 || /^---/m.test(text);
}

/** Parses concatenated JSON values, such as JSON Lines. */
function parseJsonStream({ name, text }: TextFile): unknown[] | UserError {
  const values: unknown[] = [];
  const nonSpace = /\S/g;
  for (let match = nonSpace.exec(text); match; match = nonSpace.exec(text)) {
    const start = match.index;
    nonSpace.lastIndex = endOfValue(text, start);
    try {
      values.push(JSON.parse(text.slice(start, nonSpace.lastIndex)));
    } catch (error) {
      const offset = start + Number(/at position (\d+)/.exec(messageOf(error))?.[1] ?? 0);
      const line = text.slice(0, offset).split("\n").length;
      return new UserError(
        `${name}:${line}: not valid JSON: ${messageOf(error).replace(/( in JSON)? at position.*/, "")}`,
      );
    }
  }
  return values;
}

/** The index after the JSON value at `start`: its closing bracket, or the end of the line for a scalar. */
function endOfValue(text: string, start: number): number {
  let depth = 0;
  let quoted = false;
  for (let index = start; index < text.length; index++) {
    const character = text[index];
    if (quoted) {
      if (character === "\\") index++;
      else if (character === '"') quoted = false;
    } else if (character === '"') quoted = true;
    else if (character === "{" || character === "[") depth++;
    else if ((character === "}" || character === "]") && --depth <= 0) return index + 1;
    else if (character === "\n" && depth === 0) return index;
  }
  return text.length;
}

/** Undefined unless the value is a List. An object with a name is not a list, even if its kind ends in `List`. */
function itemsOf(value: unknown): unknown[] | undefined {
  if (!isObject(value)) return undefined;
  const { apiVersion, items } = value;
  const kind = asString(value.kind);
  const isList = kind === "List" || (kind.endsWith("List") && "items" in value && !asObject(value.metadata).name);
  if (!isList || !(Array.isArray(items) || items === null || items === undefined)) return undefined;
  // The API server omits apiVersion and kind from the items of a built-in kind's list.
  const type = kind === "List" ? {} : { apiVersion, kind: kind.slice(0, -"List".length) };
  return (items ?? []).map((item: unknown) => (isObject(item) ? { ...type, ...item } : item));
}
