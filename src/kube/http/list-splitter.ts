// Cuts the items out of a list's JSON as it arrives. It only finds where each item ends, and leaves the parsing to
// JSON.parse: streaming parsers that are written in JavaScript take over twenty times as long.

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
/** These stop at a bracket, or at a string that does not end in the text. The second passes most items in one step. */
const SKIP_FLAT = new RegExp(wholeValues(0), "y");
const SKIP_NESTED = new RegExp(wholeValues(10), "y");
const ITEMS_KEY = /[{,\s]"items"\s*:\s*\[$/;

/** How many brackets are open between two items. */
const ITEMS_DEPTH = 2;
/** A longer chunk is scanned in parts, which bounds the stack of the regular expressions. */
const LONGEST_SCAN = 65_536;

export class ListSplitter {
  readonly #onItem: (json: string) => void;
  /** The list without its items. */
  readonly #envelope: Buffer[] = [];
  /** What has arrived of the present item. */
  #item: Buffer[] = [];
  #depth = 0;
  #inItems = false;
  #inString = false;
  /** Whether the last chunk ended between a backslash and the character that it escapes. */
  #escaped = false;

  constructor(onItem: (json: string) => void) {
    this.#onItem = onItem;
  }

  write(chunk: Buffer): void {
    for (let from = 0; from < chunk.length; from += LONGEST_SCAN) this.#scan(chunk.subarray(from, from + LONGEST_SCAN));
  }

  /** The JSON of the list with no items. It is not valid if the list was cut short. */
  end(): string {
    return Buffer.concat(this.#envelope).toString();
  }

  #scan(chunk: Buffer): void {
    // Latin-1 has one character for each byte, and in UTF-8 no other character contains a byte of ASCII.
    const text = chunk.toString("latin1");
    /** Where the bytes begin that have not been kept or dropped yet. */
    let start = 0;
    for (let at = this.#nextBracket(text, 0); at < text.length; at = this.#nextBracket(text, at + 1)) {
      const opens = text[at] === "{" || text[at] === "[";
      const outside = opens ? this.#depth++ : --this.#depth;
      if (outside > ITEMS_DEPTH) continue;
      if (outside === ITEMS_DEPTH && this.#inItems) {
        if (opens) start = at;
        else this.#endItem(chunk.subarray(start, at + 1));
      } else if (outside === ITEMS_DEPTH - 1 && this.#inItems) {
        this.#inItems = false;
        start = at;
      } else if (outside === ITEMS_DEPTH - 1 && text[at] === "[") {
        this.#envelope.push(chunk.subarray(start, at + 1));
        start = at + 1;
        this.#inItems = ITEMS_KEY.test(this.#endOfEnvelope());
      }
    }
    if (!this.#inItems) this.#envelope.push(chunk.subarray(start));
    else if (this.#depth > ITEMS_DEPTH) this.#item.push(chunk.subarray(start));
  }

  /** The index of the next bracket that has to be counted, or the length of the text. */
  #nextBracket(text: string, from: number): number {
    let at = from;
    while (at < text.length) {
      if (this.#inString) {
        at = skip(SKIP_STRING, text, this.#escaped ? at + 1 : at);
        this.#escaped = text[at] === "\\";
        this.#inString = text[at] !== '"';
      } else {
        at = skip(this.#depth > ITEMS_DEPTH ? SKIP_NESTED : SKIP_FLAT, text, at);
        if (text[at] !== '"') return at;
        this.#inString = true;
      }
      at++;
    }
    return text.length;
  }

  #endItem(tail: Buffer): void {
    const bytes = this.#item.length > 0 ? Buffer.concat([...this.#item, tail]) : tail;
    this.#item = [];
    this.#onItem(bytes.toString());
  }

  /** Enough of the envelope to hold its last key. */
  #endOfEnvelope(): string {
    return Buffer.concat(this.#envelope.slice(-32).map((part) => part.subarray(-32))).toString("latin1");
  }
}

function skip(pattern: RegExp, text: string, from: number): number {
  pattern.lastIndex = from;
  pattern.test(text);
  return pattern.lastIndex;
}
