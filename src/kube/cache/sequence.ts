// Two ways to tell which of two things came first: by this process's own count, and by the server's versions.

/** A point in the order in which this process learnt things and sent requests. */
export type Seq = number;

let last: Seq = 0;

/** A tick later than every one so far. A read that starts at a later tick than a fact was learnt reflects that fact. */
export function nextSeq(): Seq {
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
export interface VersionStamp {
  version: string;
  /** When the entry was last set. */
  observedSeq: Seq;
}

/**
 * Whether a read may replace an entry. One that started after the entry was set always may, even with a lower version,
 * which is what a server restored from a backup gives.
 */
export function supersedes(startedSeq: Seq, version: string, entry: VersionStamp): boolean {
  return startedSeq > entry.observedSeq || !isNoNewer(version, entry.version);
}
