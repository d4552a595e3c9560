import type { ApiRequest } from "../api.ts";
import { BracketScanner, endsWithKey } from "./brackets.ts";
import { ObjectBuffer } from "./object-buffer.ts";

/** How many brackets are open around an item. */
const ITEM_LEVEL = 2;

/** Cuts the items out of a list's JSON as it arrives. */
export class ListSplitter {
  readonly #onItem: (json: string) => void;
  readonly #scanner = new BracketScanner(ITEM_LEVEL);
  readonly #item: ObjectBuffer;
  /** The list without its items. */
  readonly #envelope: Buffer[] = [];
  #inItems = false;

  constructor(onItem: (json: string) => void, wants?: ApiRequest["wants"]) {
    this.#onItem = onItem;
    this.#item = new ObjectBuffer(1, wants);
  }

  write(chunk: Buffer): void {
    /** Where the bytes begin that have been neither kept nor dropped. */
    let start = 0;
    for (const { at, character, opens, level } of this.#scanner.scan(chunk)) {
      if (!this.#inItems) {
        if (level !== ITEM_LEVEL - 1 || character !== "[") continue;
        this.#envelope.push(chunk.subarray(start, at));
        this.#inItems = endsWithKey(Buffer.concat(this.#envelope.slice(-64)), "items");
        this.#envelope.push(chunk.subarray(at, at + 1));
        start = at + 1;
      } else if (level === ITEM_LEVEL && !opens) {
        const json = this.#item.finish(chunk.subarray(start, at + 1));
        if (json) this.#onItem(json);
      } else {
        // An item begins, or the items end.
        this.#inItems = opens;
        start = at;
      }
    }
    if (!this.#inItems) this.#envelope.push(chunk.subarray(start));
    else if (this.#scanner.depth > ITEM_LEVEL) this.#item.add(chunk.subarray(start));
  }

  /** The JSON of the list with no items. It is not valid if the list was cut short. */
  end(): string {
    return Buffer.concat(this.#envelope).toString();
  }
}
