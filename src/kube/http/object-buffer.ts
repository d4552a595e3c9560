import type { ApiRequest } from "../api.ts";
import { BracketScanner, endsWithKey } from "./brackets.ts";

/** A smaller object is not worth looking into. */
const FIRST_LOOK = 32_768;

/**
 * Collects the bytes of one object after another. A large one that is not wanted is dropped as soon as its metadata
 * has arrived, since hundreds of lists and watches may each be in the middle of one.
 */
export class ObjectBuffer {
  readonly #level: number;
  readonly #wants: ApiRequest["wants"];
  /** Undefined once the object has been dropped. */
  #parts: Buffer[] | undefined = [];
  #size = 0;
  #nextLook = FIRST_LOOK;

  /** `level` is the number of brackets around the metadata: 1 in an object, and 2 in a watch event. */
  constructor(level: number, wants: ApiRequest["wants"]) {
    this.#level = level;
    this.#wants = wants;
  }

  add(part: Buffer): void {
    if (!this.#parts) return;
    this.#parts.push(part);
    this.#size += part.length;
    if (!this.#wants || this.#size < this.#nextLook) return;
    const metadata = metadataIn(Buffer.concat(this.#parts), this.#level);
    this.#nextLook = metadata === undefined ? this.#size * 2 : Infinity;
    if (metadata !== undefined && !this.#wants({ metadata })) this.#parts = undefined;
  }

  /** The object that ends with these bytes, or nothing if it was dropped. */
  finish(tail: Buffer): string {
    const parts = this.#parts;
    if (parts?.length === 0) return tail.toString();
    this.#parts = [];
    this.#size = 0;
    this.#nextLook = FIRST_LOOK;
    return parts ? Buffer.concat([...parts, tail]).toString() : "";
  }
}

function metadataIn(start: Buffer, level: number): unknown {
  let from: number | undefined;
  for (const bracket of new BracketScanner(level).scan(start)) {
    if (from !== undefined) return JSON.parse(start.toString("utf8", from, bracket.at + 1));
    if (bracket.level === level && bracket.opens && endsWithKey(start.subarray(0, bracket.at), "metadata"))
      from = bracket.at;
  }
  return undefined;
}
