// Two ways to tell which of two things came first. Versions of one kind can be compared, but versions of different
// kinds cannot, so the process also keeps a logical clock of its own.

/** A sequence number: a point in the order in which this process received objects and sent requests. */
export type Seq = number;

let last: Seq = 0;

/** A number higher than every one so far. A consistent read reflects all that was received before it started. */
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
 * Whether a read may replace a cached entry. A read that started after the entry was set always may, even with a lower
 * version, because that is what a server gives after it has been restored from a backup.
 */
export function supersedes(startedSeq: Seq, version: string, entry: VersionStamp): boolean {
  return startedSeq > entry.observedSeq || !isNoNewer(version, entry.version);
}
