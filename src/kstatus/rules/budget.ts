/** The cost limit for one expression on one object, the same as the API server's for one CEL validation rule. */
const LIMIT = 1_000_000;
const BYTES_PER_STEP = 8;

// Created once: a CEL loop that ignores errors would otherwise spend its time capturing stack traces.
const EXHAUSTED = new Error(`it takes more than ${LIMIT} steps`);

let remaining = LIMIT;

/** Runs one evaluation. Counting steps, not time, gives the same verdict on a busy machine as on an idle one. */
export function withBudget<T>(evaluate: () => T): T {
  remaining = LIMIT;
  const result = evaluate();
  // `||` and `exists` may have swallowed the error.
  spend(0);
  return result;
}

export function spend(steps: number): void {
  remaining -= steps;
  if (remaining < 0) throw EXHAUSTED;
}

export function spendOnText(length: number): void {
  spend(1 + length / BYTES_PER_STEP);
}

/** Charges for reading a value, including everything nested in it. */
export function spendOn(value: unknown): void {
  if (typeof value === "string" || value instanceof Uint8Array) return spendOnText(value.length);
  spend(1);
  if (typeof value !== "object" || value === null) return;
  if (Array.isArray(value) || value instanceof Map) value.forEach(spendOn);
  else if (isOptional(value)) spendOn(value.orValue(null));
  else Object.values(value).forEach(spendOn);
}

function isOptional(value: object): value is { orValue(fallback: unknown): unknown } {
  return "orValue" in value && typeof value.orValue === "function";
}
