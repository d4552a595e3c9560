import { messageOf, UserError } from "../../util/errors.ts";
import { asObject, asString, isObject } from "../../util/json.ts";
import type { TextFile } from "../rules/read-text.ts";

/** The objects in a file, in order, with lists opened. An entry that is no object is kept, to be reported in its place. */
export async function parseObjects(file: TextFile): Promise<unknown[]> {
  const documents = await parseDocuments(file);
  if (documents.length > 0 && documents.every((document) => typeof document !== "object")) {
    throw new UserError(`${file.name}: it holds text, not objects; give the output of kubectl get -o yaml or -o json`);
  }
  return documents.flatMap((document) => (Array.isArray(document) ? document.flatMap(open) : open(document)));
}

async function parseDocuments(file: TextFile): Promise<unknown[]> {
  const json = /^\s*[[{]/.test(file.text) ? parseJsonStream(file) : undefined;
  if (Array.isArray(json)) return json;
  // YAML in flow style, and JSON with comments or separators, start as JSON does.
  const { parseYaml } = await import("../rules/yaml-documents.ts");
  if (json && !mayBeYaml(file.text)) throw json;
  try {
    return parseYaml(file).map(({ value }) => value);
  } catch (error) {
    throw json && /^\s*[[{][\s[{]*"/.test(file.text) ? json : error;
  }
}

/** A megabyte takes the YAML parser seconds, and nobody writes that much in flow style. */
function mayBeYaml(text: string): boolean {
  return text.length < 2 ** 20 || /^---/m.test(text);
}

/** Reads JSON values that follow one another, on a line each or not. */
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

/** Where the brackets that open at `start` close, or the end of the line if none opens. */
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

/** The items of a list. A named object whose kind happens to end in `List` is not one. */
function open(value: unknown): unknown[] {
  if (!isObject(value)) return [value];
  const { apiVersion, items } = value;
  const kind = asString(value.kind);
  const isList = kind === "List" || (kind.endsWith("List") && "items" in value && !asObject(value.metadata).name);
  if (!isList || !(Array.isArray(items) || items === null || items === undefined)) return [value];
  // The API server leaves the type off the items of a built-in kind's list.
  const type = kind === "List" ? {} : { apiVersion, kind: kind.slice(0, -"List".length) };
  return (items ?? []).flatMap((item: unknown) => open(isObject(item) ? { ...type, ...item } : item));
}
