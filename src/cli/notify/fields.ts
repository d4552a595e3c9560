import { UserError } from "../../util/errors.ts";
import { isObject, type JsonObject } from "../../util/json.ts";
import { truncate } from "../../util/text.ts";
import type { YamlDocument } from "../files/yaml-documents.ts";

type Path = readonly (string | number)[];

/** One mapping in a YAML document. Its errors give the file and the line, and never quote a value, which may be a secret. */
export class Fields {
  readonly #document: YamlDocument;
  readonly #path: Path;
  readonly #values: JsonObject;
  /** Such as `a destination`. */
  readonly #noun: string;

  constructor(document: YamlDocument, path: Path, value: unknown, noun: string) {
    if (!isObject(value)) throw new UserError(`${document.placeOf(path)}: ${noun} must be a mapping of keys to values`);
    this.#document = document;
    this.#path = path;
    this.#values = value;
    this.#noun = noun;
  }

  placeOf(...path: Path): string {
    return this.#document.placeOf([...this.#path, ...path]);
  }

  error(cause: string, ...path: Path): UserError {
    return new UserError(`${this.placeOf(...path)}: ${cause}`);
  }

  /** A key with no value counts, so that an empty `namespaces:` cannot come to mean all of them. */
  has(key: string): boolean {
    return Object.hasOwn(this.#values, key);
  }

  allowOnly(keys: readonly string[], noun = this.#noun): void {
    const unknown = Object.keys(this.#values).find((key) => !keys.includes(key));
    if (unknown === undefined) return;
    // Without a space after its colon, a key runs into its value.
    const name = truncate(unknown.replace(/:.*/s, ":…"), 40);
    throw this.error(`${noun} has no "${name}"; use ${keys.join(", ")}`, unknown);
  }

  text(key: string): string {
    return this.#textOf(this.#required(key), `"${key}"`, key);
  }

  id(key: string): string {
    const value = this.#required(key);
    return Number.isSafeInteger(value) ? String(value) : this.text(key);
  }

  /** One value stands for a list of one. */
  texts(key: string): string[] {
    const values = [this.#required(key)].flat();
    if (values.length === 0) throw this.error(`"${key}" is empty, so nothing would be sent; fill it in`, key);
    return values.map((value, index) => this.#textOf(value, `an item of "${key}"`, key, index));
  }

  mapping(key: string): Fields {
    return new Fields(this.#document, [...this.#path, key], this.#required(key), `"${key}"`);
  }

  mappings(key: string, noun: string): Fields[] {
    const values = this.#required(key);
    if (!Array.isArray(values)) throw this.error(`"${key}" must be a list; start each item with "- "`, key);
    return values.map((value, index) => new Fields(this.#document, [...this.#path, key, index], value, noun));
  }

  #required(key: string): unknown {
    if (!this.has(key)) throw this.error(`${this.#noun} needs "${key}"; add it`);
    if (this.#values[key] === null) throw this.error(`"${key}" has no value; give it one`, key);
    return this.#values[key];
  }

  /** A number is refused, since YAML has already turned `007` into 7. */
  #textOf(value: unknown, noun: string, ...path: Path): string {
    if (typeof value === "string") return value.trim();
    throw this.error(`${noun} must be a string${typeof value === "object" ? "" : "; put it in quotes"}`, ...path);
  }
}
