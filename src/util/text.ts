// Control characters, line separators, and the overrides that reorder text on a screen.
const UNSAFE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

/** Makes text from a cluster or a file safe to print: one line, with control characters escaped. */
export function oneLine(text: string): string {
  return escapeControls(text.replace(/\s+/g, " ").trim());
}

/** A line of a program's output. It keeps its spacing, loses its colours, and has other control characters escaped. */
export function plainLine(line: string): string {
  // eslint-disable-next-line no-control-regex
  const colourless = line.replace(/\x1b\[[\d;]*m/g, "");
  return escapeControls(colourless.replaceAll("\t", "    ").trimEnd());
}

export function escapeControls(text: string): string {
  return text.replace(UNSAFE, unicodeEscape);
}

/** Escapes what JSON leaves bare in its strings, and a terminal or a CI system would obey. The value stays the same. */
export function escapeInJson(json: string): string {
  return json.replace(/[\u007f-\u009f\u2028-\u202e\u2066-\u2069]|(?<=#)#(?=\w*\[)/g, unicodeEscape);
}

/** The `\uXXXX` escape for one UTF-16 unit. */
export function unicodeEscape(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

/**
 * Cuts text to at most `limit` UTF-16 units, without splitting a surrogate pair. The result is a copy, because a V8
 * slice would keep the whole of `text` in memory.
 */
export function truncate(text: string, limit: number): string {
  if (text.length <= limit) return text;
  return Buffer.from(`${headOf(text, limit - 1)}…`).toString();
}

/** Only this much of each end of a text is looked at, which bounds the work. */
const ABRIDGE_WINDOW = 32_768;
/** A value that is shorter than this says more than the room that it takes. */
const SHORTEST_DUMP = 40;

/**
 * An error as one printable line of at most `limit` UTF-16 units that keeps its reason. The API server gives the reason
 * after the value that it refused, so the longest values in braces or quotes go first, and then the middle.
 */
export function abridge(text: string, limit: number): string {
  const ends =
    text.length > 2 * ABRIDGE_WINDOW ? `${headOf(text, ABRIDGE_WINDOW)}…${tailOf(text, ABRIDGE_WINDOW)}` : text;
  const line = oneLine(ends);
  if (line.length <= limit) return line;
  const short = withoutDumps(line, line.length - limit);
  const tail = Math.floor((limit - 1) / 2);
  const cut = short.length <= limit ? short : `${headOf(short, limit - 1 - tail)}…${tailOf(short, tail)}`;
  return Buffer.from(cut).toString();
}

/** Replaces what is inside the longest values with an ellipsis, until `excess` units are saved. */
function withoutDumps(line: string, excess: number): string {
  const dropped: Span[] = [];
  let saved = 0;
  for (const span of valuesIn(line).sort((a, b) => b.end - b.start - (a.end - a.start))) {
    if (saved >= excess || span.end - span.start < SHORTEST_DUMP) break;
    dropped.push(span);
    saved += span.end - span.start - 1;
  }
  dropped.sort((a, b) => a.start - b.start);
  const kept = dropped.map(({ start }, index) => line.slice(dropped[index - 1]?.end ?? 0, start));
  return [...kept, line.slice(dropped.at(-1)?.end ?? 0)].join("…");
}

interface Span {
  readonly start: number;
  readonly end: number;
}

/**
 * The insides of the outermost braces, and of the strings that the API server quotes as a refused value. Any other
 * string may be the reason itself.
 */
function valuesIn(line: string): Span[] {
  const spans: Span[] = [];
  let [depth, start] = [0, 0];
  for (const { 0: token, index } of line.matchAll(/"(?:[^"\\]|\\.)*"?|[{}]/g)) {
    if (token === "{") {
      if (depth++ === 0) start = index + 1;
    } else if (token === "}") {
      if (depth > 0 && --depth === 0) spans.push({ start, end: index });
    } else if (depth === 0 && line.endsWith(" value: ", index)) {
      spans.push({ start: index + 1, end: index + token.length - 1 });
    }
  }
  return spans;
}

function headOf(text: string, length: number): string {
  return text.slice(0, length).replace(/[\ud800-\udbff]$/, "");
}

function tailOf(text: string, length: number): string {
  return text.slice(text.length - length).replace(/^[\udc00-\udfff]/, "");
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** `a, b, c, d, e and 7 more`. */
export function listSome(names: readonly string[], limit = 5): string {
  const rest = names.length - limit;
  return names.slice(0, limit).join(", ") + (rest > 0 ? ` and ${rest} more` : "");
}
