import { messageOf } from "../../util/errors.ts";
import { isObject, type JsonObject } from "../../util/json.ts";
import { withBudget } from "./budget.ts";
import { environment } from "./environment.ts";
import { rewrite } from "./rewrite.ts";

/** Whether an expression holds for an object. Throws where it cannot be evaluated. */
export type Predicate = (object: JsonObject) => boolean;

/** Compiles a CEL expression whose variables are an object's top-level fields. Throws with the cause if it is bad. */
export function compileExpression(text: string): Predicate {
  const { source, variables } = rewrite(environment.parse(text).ast);
  const program = environment.parse(source);
  const { valid, type, error } = program.check();
  if (!valid) throw new Error(causeOf(error));
  if (type !== "bool" && type !== "dyn") throw new Error(`it gives ${type}, and must give true or false`);

  return (object) => {
    const present = [...variables].filter((name) => Object.hasOwn(object, name));
    const context = new Map(present.map((name) => [name, toCel(object[name])]));
    const result: unknown = withBudget(() => program(context));
    if (typeof result !== "boolean") throw new Error("it gave neither true nor false");
    return result;
  };
}

/** An error of cel-js without its excerpt of the source, and with functions named as the user wrote them. */
export function causeOf(error: unknown): string {
  const summary = error instanceof Error && "summary" in error ? String(error.summary) : messageOf(error);
  return summary
    .replace(/'_(base64|sets|strings)_/, "'$1.")
    .replace("'_", "'")
    .replace(/^Unknown variable/, "No such key");
}

/**
 * Converts JSON to CEL values. Whole numbers become `int`, as in Go. Objects become Maps, so that a key such as
 * `constructor` is not looked up on the prototype.
 */
function toCel(value: unknown): unknown {
  if (typeof value === "number") return Number.isInteger(value) && Math.abs(value) < 2 ** 63 ? BigInt(value) : value;
  if (Array.isArray(value)) return value.map(toCel);
  return isObject(value) ? new Map(Object.entries(value).map(([key, item]) => [key, toCel(item)])) : value;
}
