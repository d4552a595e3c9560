// Who owns which field of a sync or a group, as far as server-side apply and `managedFields` need it.
import { same, timestamp, type Json } from "./kinds.ts";

/** A status as its smallest parts that can have an owner: `sync`, `observedGenerations/reconciler`, `conditions/Syncing`. */
type Parts = Map<string, Json>;

interface Owner {
  readonly parts: Set<string>;
  readonly operation: "Apply" | "Update";
  readonly time: string;
}

/** A condition has one owner here, who owns all of it. */
const CONDITION_FIELDS = { "f:reason": {}, "f:message": {}, "f:commit": {} };

export class Ownership {
  readonly #keyed: boolean;
  readonly #owners = new Map<string, Owner>();
  #spec: Json;

  constructor(keyed: boolean) {
    this.#keyed = keyed;
  }

  wroteSpec(manager: string) {
    this.#spec = { manager, operation: "Update", time: timestamp(), fieldsV1: { "f:spec": {} } };
  }

  /** An update takes the parts that it changes. */
  update(manager: string, before: Json, after: Json) {
    const parts = this.#split(after);
    const taken = this.#release(this.#split(before), parts);
    const kept = this.#owners.get(manager)?.parts ?? [];
    if (taken.length === 0) return;
    this.#owners.set(manager, { parts: new Set([...kept, ...taken]), operation: "Update", time: timestamp() });
  }

  /** A forced apply owns what it sends, and removes what it alone owned and no longer sends. Gives the new status. */
  apply(manager: string, before: Json, patch: Json): Json {
    const [old, sent] = [this.#split(before), this.#split(patch)];
    const parts = new Map([...old, ...sent]);
    const previous = this.#owners.get(manager);
    this.#owners.delete(manager);
    for (const part of previous?.parts ?? []) {
      if (!sent.has(part) && ![...this.#owners.values()].some((other) => other.parts.has(part))) parts.delete(part);
    }
    const changed = this.#release(old, parts).length > 0 || parts.size !== old.size;
    const time = changed || !previous ? timestamp() : previous.time;
    this.#owners.set(manager, { parts: new Set(sent.keys()), operation: "Apply", time });
    return this.#join(parts, [...sent.keys()]);
  }

  managedFields(): Json[] {
    const entries = [this.#spec];
    for (const [manager, { parts, operation, time }] of this.#owners) {
      if (parts.size === 0) continue;
      const fields: Json = {};
      for (const part of parts) {
        const [field, key] = part.split("/");
        const inner = (fields[`f:${field}`] ??= {});
        if (key && field === "conditions") inner[`k:{"type":"${key}"}`] = CONDITION_FIELDS;
        else if (key) inner[`f:${key}`] = {};
      }
      entries.push({ manager, operation, subresource: "status", time, fieldsV1: { "f:status": fields } });
    }
    return entries;
  }

  /** Takes every part that changed or went from its owners, and gives those that are still there. */
  #release(before: Parts, after: Parts): string[] {
    const changed = [...after.keys()].filter((part) => !same(before.get(part), after.get(part)));
    for (const { parts } of this.#owners.values()) {
      for (const part of parts) if (!after.has(part) || changed.includes(part)) parts.delete(part);
    }
    return changed;
  }

  #split(status: Json): Parts {
    const parts: Parts = new Map();
    for (const field in status) {
      const value = status[field];
      if (value === undefined) continue;
      if (field === "conditions" && this.#keyed) for (const entry of value) parts.set(`${field}/${entry.type}`, entry);
      else if (field === "observedGenerations") for (const key in value) parts.set(`${field}/${key}`, value[key]);
      else parts.set(field, value);
    }
    return parts;
  }

  /** Entries of a keyed list that were sent together keep the order in which they were sent. */
  #join(parts: Parts, sent: string[]): Json {
    const status: Json = {};
    const order = sent.filter((part) => part.startsWith("conditions/"));
    for (const [part, value] of parts) {
      const [field, key] = part.split("/") as [string, string?];
      if (!key) status[field] = value;
      else if (field !== "conditions") (status[field] ??= {})[key] = value;
      else (status.conditions ??= []).push(sent.includes(part) ? parts.get(order.shift()!) : value);
    }
    return status;
  }
}
