const UNITS: Readonly<Record<string, number>> = {
  ns: 1e-6,
  us: 1e-3,
  µs: 1e-3,
  μs: 1e-3,
  ms: 1,
  s: 1e3,
  m: 6e4,
  h: 36e5,
};
const PART = /(\d+(?:\.\d*)?|\.\d+)(ns|us|µs|μs|ms|s|m|h)/gy;

/** Go's largest duration, about 292 years. */
const LONGEST = 2 ** 63 / 1e6;

/** Reads a duration as Go writes it (`90s`, `1h30m`, `0`), in milliseconds. Undefined if malformed or negative. */
export function parseDuration(input: string): number | undefined {
  const text = input.trim().replace(/^\+/, "");
  if (text === "0") return 0;
  let total = 0;
  let length = 0;
  for (const [part, amount, unit = ""] of text.matchAll(PART)) {
    total += Number(amount) * (UNITS[unit] ?? 0);
    length += part.length;
  }
  return length > 0 && length === text.length && total <= LONGEST ? total : undefined;
}

/** Writes milliseconds as Go does, without the parts that are zero: `1h30m`, `45s`, `250ms`. */
export function formatDuration(duration: number): string {
  if (duration > 0 && duration < 1000) return `${Math.round(duration)}ms`;
  const seconds = Math.round(duration / 1000);
  const parts = { h: Math.floor(seconds / 3600), m: Math.floor(seconds / 60) % 60, s: seconds % 60 };
  const text = Object.entries(parts).map(([unit, amount]) => (amount > 0 ? `${amount}${unit}` : ""));
  return text.join("") || "0s";
}

/** In its largest unit alone: `45s`, `12m`, `3h`, `9d`. */
export function age(since: number, now: number): string {
  const seconds = Math.max(0, Math.floor((now - since) / 1000));
  if (seconds < 120) return `${seconds}s`;
  if (seconds < 2 * 3600) return `${Math.floor(seconds / 60)}m`;
  return seconds < 48 * 3600 ? `${Math.floor(seconds / 3600)}h` : `${Math.floor(seconds / 86_400)}d`;
}
