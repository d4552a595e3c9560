import { isNode, isScalar, LineCounter, parseAllDocuments, visit, type Document } from "yaml";
import { messageOf, UserError } from "../../util/errors.ts";
import type { TextFile } from "../../util/read-text.ts";

/** Limits both the number of aliases in a document, which are slow to resolve, and how far they may expand. */
const ALIAS_LIMIT = 1000;

const TAG_ADVICE = 'YAML reads a leading "!" as a tag; put the value in quotes';

/** Clearer messages for common mistakes, matched against the line on which the parser failed. */
const ADVICE: readonly (readonly [RegExp, string])[] = [
  [/^ *(- )?\w+: +!/, TAG_ADVICE],
  [/^```/, "this is a Markdown code fence; remove it"],
  [/^ *\/\//, "a comment starts with #, not //"],
  [/^ *\t/, "this line is indented with a tab; use spaces"],
  [/\u00a0/, "this line has a no-break space; type a plain one"],
];

export interface YamlDocument {
  readonly value: unknown;
  /** `file:line` of the value at a path, or of its nearest ancestor that is written out. */
  placeOf(path: readonly (string | number)[]): string;
}

/** The documents of a YAML file, without the empty ones. */
export function parseYaml({ name, text }: TextFile): YamlDocument[] {
  const lineCounter = new LineCounter();
  const at = (offset = 0): string => `${name}:${lineCounter.linePos(offset).line}`;
  // The library's own search for repeated keys takes quadratic time.
  const options = { lineCounter, merge: true, prettyErrors: false, uniqueKeys: false, logLevel: "error" } as const;

  return parseAllDocuments(text, options).flatMap((document) => {
    const [error] = document.errors;
    if (error) {
      const [line = ""] = text.slice(text.lastIndexOf("\n", error.pos[0] - 1) + 1).split("\n", 1);
      const advice = ADVICE.find(([pattern]) => pattern.test(line))?.[1];
      throw new UserError(`${at(error.pos[0])}: not valid YAML: ${advice ?? error.message}`);
    }
    const placeOf: YamlDocument["placeOf"] = (path) => {
      const node = document.getIn(path, true);
      return isNode(node) || path.length === 0 ? at(isNode(node) ? node.range?.[0] : 0) : placeOf(path.slice(0, -1));
    };
    try {
      refuseAmbiguity(document, at);
      const value: unknown = document.toJS({ maxAliasCount: ALIAS_LIMIT });
      return value === null ? [] : [{ value, placeOf }];
    } catch (error) {
      if (error instanceof UserError) throw error;
      const bomb = messageOf(error).startsWith("Excessive alias count");
      const cause = bomb ? `its aliases expand more than ${ALIAS_LIMIT} times; write the values out` : messageOf(error);
      throw new UserError(`${placeOf([])}: ${cause}`);
    }
  });
}

function refuseAmbiguity(document: Document, at: (offset?: number) => string): void {
  let aliases = 0;
  visit(document, {
    Map(_, { items }) {
      const seen = new Set<unknown>();
      for (const { key } of items) {
        if (!isScalar(key) || key.source === "<<") continue;
        if (seen.has(key.value)) {
          const fix = 'remove one, or put "---" between documents';
          throw new UserError(`${at(key.range?.[0])}: the key "${String(key.value)}" appears twice; ${fix}`);
        }
        seen.add(key.value);
      }
    },
    Scalar(_, { tag, range }) {
      // YAML would drop the negation from an unquoted `!status.ready`.
      if (tag?.startsWith("!")) throw new UserError(`${at(range?.[0])}: ${TAG_ADVICE}`);
    },
    Alias(_, { source, range }, ancestors) {
      if (++aliases > ALIAS_LIMIT) {
        throw new UserError(`${at(range?.[0])}: a document has more than ${ALIAS_LIMIT} aliases; write the values out`);
      }
      if (ancestors.some((ancestor) => "anchor" in ancestor && ancestor.anchor === source)) {
        throw new UserError(`${at(range?.[0])}: the alias *${source} contains itself; write the value out`);
      }
    },
  });
}
