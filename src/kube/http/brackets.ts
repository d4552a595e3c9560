// Finds where JSON values end without parsing them. The regular expressions do nearly all the work: a streaming parser
// that is written in JavaScript takes over twenty times as long as JSON.parse.

/** Anything but a quote or a bracket. */
const PLAIN = String.raw`[^"{}[\]]*`;
const INSIDE_STRING = String.raw`[^"\\]*(?:\\[^][^"\\]*)*`;

/** Matches whole strings, whole objects and arrays that nest no deeper than `depth`, and what is between them. */
function wholeValues(depth: number): string {
  const nested = depth > 0 ? String.raw`|[{[]${wholeValues(depth - 1)}[}\]]` : "";
  return `${PLAIN}(?:(?:"${INSIDE_STRING}"${nested})${PLAIN})*`;
}

/** Stops at the closing quote, or at a backslash that ends the text. */
const SKIP_STRING = new RegExp(INSIDE_STRING, "y");
/** These stop at a bracket, or at a string that does not end in the text. The second passes most objects in one step. */
const SKIP_FLAT = new RegExp(wholeValues(0), "y");
const SKIP_NESTED = new RegExp(wholeValues(10), "y");

/** A longer chunk is scanned in parts, which bounds the stack of the regular expressions. */
const LONGEST_SCAN = 65_536;

export interface Bracket {
  /** Its index in the chunk. */
  readonly at: number;
  readonly character: string;
  readonly opens: boolean;
  /** How many brackets are open around it. */
  readonly level: number;
}

/** Reads one JSON text in chunks, and gives its outer brackets. */
export class BracketScanner {
  /** How many brackets are open. */
  depth = 0;
  readonly #deepestLevel: number;
  #inString = false;
  /** Whether the last chunk ended between a backslash and the character that it escapes. */
  #escaped = false;

  constructor(deepestLevel: number) {
    this.#deepestLevel = deepestLevel;
  }

  *scan(chunk: Buffer): Generator<Bracket> {
    for (let offset = 0; offset < chunk.length; offset += LONGEST_SCAN) {
      // Latin-1 has one character for each byte, and in UTF-8 no other character contains a byte of ASCII.
      const text = chunk.toString("latin1", offset, offset + LONGEST_SCAN);
      for (let at = this.#next(text, 0); at < text.length; at = this.#next(text, at + 1)) {
        const character = text.charAt(at);
        const opens = character === "{" || character === "[";
        const level = opens ? this.depth++ : --this.depth;
        if (level <= this.#deepestLevel) yield { at: offset + at, character, opens, level };
      }
    }
  }

  /** The index of the next bracket that has to be counted, or the length of the text. */
  #next(text: string, from: number): number {
    for (let at = from; at < text.length; at++) {
      if (this.#inString) {
        at = skip(SKIP_STRING, text, this.#escaped ? at + 1 : at);
        this.#escaped = text[at] === "\\";
        this.#inString = text[at] !== '"';
      } else {
        at = skip(this.depth > this.#deepestLevel ? SKIP_NESTED : SKIP_FLAT, text, at);
        if (text[at] !== '"') return at;
        this.#inString = true;
      }
    }
    return text.length;
  }
}

/** Whether the JSON before a value ends with this key. */
export function endsWithKey(json: Buffer, key: string): boolean {
  return /[{,\s]"(\w+)"\s*:\s*$/.exec(json.subarray(-64).toString("latin1"))?.[1] === key;
}

function skip(pattern: RegExp, text: string, from: number): number {
  pattern.lastIndex = from;
  pattern.test(text);
  return pattern.lastIndex;
}
