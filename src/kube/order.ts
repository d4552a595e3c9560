// Two ways to tell which of two things came first: by this process's own count, and by the server's versions.

/** A point in the order in which this process learnt things and sent requests. */
export type Tick = number;

let last: Tick = 0;

/** A tick later than every one so far. A read that starts at a later tick than a fact was learnt reflects that fact. */
export function tick(): Tick {
  return ++last;
}

const DECIMAL = /^\d+$/;

/**
 * Whether `version` is known to be no newer than `other`. Versions of one resource are decimal numbers that only grow.
 * An aggregated API may use any text, and then only an equal version is known not to be newer.
 */
export function isNoNewer(version: string, other: string): boolean {
  if (!DECIMAL.test(version) || !DECIMAL.test(other)) return version !== "" && version === other;
  return version.length === other.length ? version <= other : version.length < other.length;
}

/** What a cache knows about the age of one entry. */
export interface Stamp {
  version: string;
  /** When the entry was last set. */
  learntAt: Tick;
}

/**
 * Whether a read may replace an entry. One that started after the entry was set always may, even with a lower version,
 * which is what a server restored from a backup gives.
 */
export function supersedes(startedAt: Tick, version: string, entry: Stamp): boolean {
  return startedAt > entry.learntAt || !isNoNewer(version, entry.version);
}
