/** Spells out every condition that is written as `Type=Status/Reason@observedGeneration`, at any depth. */
export function expand(value: any): any {
  if (Array.isArray(value)) return value.map(expand);
  if (typeof value !== "object" || value === null) return value;
  const entries = Object.entries<any>(value).filter(([, item]) => item !== undefined);
  return Object.fromEntries(
    entries.map(([key, item]) => [
      key,
      key === "conditions" && Array.isArray(item) ? item.map(condition) : expand(item),
    ]),
  );
}

function condition(entry: unknown): unknown {
  const parts = typeof entry === "string" && /^(.+)=(\w*)(?:\/(\w+))?(?:@(\d+))?$/.exec(entry);
  if (!parts) return entry;
  const [, type, status, reason, generation] = parts;
  return expand({ type, status, reason, observedGeneration: generation && Number(generation) });
}
