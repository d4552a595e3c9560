/** Well below the number that would overflow the stack. */
const MOST_ARGUMENTS = 10_000;

/** The value under a key, made and stored first if there is none. */
export function getOrCreate<K, V>(map: Map<K, V>, key: K, create: () => V): V {
  let value = map.get(key);
  if (value === undefined) map.set(key, (value = create()));
  return value;
}

export function groupBy<K, V>(values: Iterable<V>, keyOf: (value: V) => K): Map<K, V[]> {
  const groups = new Map<K, V[]>();
  for (const value of values) getOrCreate(groups, keyOf(value), () => []).push(value);
  return groups;
}

/** `Math.max(...values)`, which throws for a list of more than about 100,000. */
export function maxOf(values: readonly number[]): number {
  return values.reduce((max, value) => Math.max(max, value), -Infinity);
}

/** As `flat`, which is many times slower on long lists. */
export function concat<T>(lists: readonly (readonly T[])[]): T[] {
  let all: T[] = [];
  for (let from = 0; from < lists.length; from += MOST_ARGUMENTS)
    all = all.concat(...lists.slice(from, from + MOST_ARGUMENTS));
  return all;
}
