// The fields of JSON documents, by path.

/** The fields whose values a program compares with constants. */
const ENUMERATED = /\.(origin|state|status|reason|basis|exitCode)$|syncs\[\]\.kind$/;

/** Each field with all the types that it has in these documents, and each value of an enumerated field. */
export function fieldFacts(documents: unknown[]): string[] {
  const types = new Map<string, Set<string>>();
  const values: string[] = [];
  const visit = (path: string, value: unknown) => {
    const type = value === null ? "null" : Array.isArray(value) ? "array" : typeof value;
    types.set(path, (types.get(path) ?? new Set<string>()).add(type));
    if (Array.isArray(value)) for (const item of value) visit(`${path}[]`, item);
    else if (type === "object") for (const [key, item] of Object.entries(value!)) visit(`${path}.${key}`, item);
    else if (value !== null && ENUMERATED.test(path)) values.push(`${path} can be ${value}`);
  };
  for (const document of documents) visit("$", document);
  return [...[...types].map(([path, seen]) => `${path} is ${[...seen].sort().join(" or ")}`), ...values];
}
