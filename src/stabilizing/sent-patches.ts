import { isSameValue, type ConditionValue } from "./external-edits.ts";

/** Bounds the memory that a long outage costs, in which every retry may carry another message. */
const MOST_PATCHES = 32;

/**
 * The conditions that we have sent for one version of a sync. Each patch is locked to that version, so the server
 * stores at most one of them. When the next version shows one, we wrote it, whether or not the reply ever came.
 */
export class SentPatches {
  #version = "";
  #values: ConditionValue[] = [];

  add(version: string, value: ConditionValue): void {
    if (version !== this.#version) this.#values = [];
    this.#version = version;
    if (!this.has(version, value)) this.#values = [...this.#values, value].slice(-MOST_PATCHES);
  }

  has(version: string, value: ConditionValue): boolean {
    if (version !== this.#version) return false;
    return this.#values.some((sent) => isSameValue(sent, value));
  }
}
