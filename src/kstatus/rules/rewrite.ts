// cel-js has no cost limit, and its built-in functions cannot be overridden. So each expression is regenerated from its
// syntax tree, with added calls that charge for its cost, and with environment.ts's functions in place of cel-js's.
import type { ASTNode } from "@marcbachmann/cel-js";
import { compilePattern } from "./environment.ts";

const LOOPS = new Set(["all", "exists", "exists_one", "filter", "map"]);
const NAMESPACES = new Set(["base64", "sets", "strings"]);
const REPLACED = new Set(["duration", "join", "matches"]);

/** A time-zone conversion costs about as much as this many steps. */
const TIME_ZONE_STEPS = 2000;

/** The expression's source, rewritten, and the names of the variables that it may read. */
export function rewrite(root: ASTNode): { source: string; variables: ReadonlySet<string> } {
  const variables = new Set<string>();
  let nodes = 0;

  function print(node: ASTNode): string {
    nodes++;
    switch (node.op) {
      case "value":
        return node.input.slice(node.start, node.end);
      case "id":
        variables.add(node.args);
        return node.args;
      case ".":
      case ".?":
        return `${print(node.args[0])}${node.op}${node.args[1]}`;
      case "[]":
      case "[?]":
        return `${print(node.args[0])}${node.op.slice(0, -1)}${print(node.args[1])}]`;
      case "list":
        return `[${node.args.map(print).join(", ")}]`;
      case "map":
        return `{${node.args.map(([key, value]) => `${read(key)}: ${print(value)}`).join(", ")}}`;
      case "?:":
        return `(${print(node.args[0])} ? ${print(node.args[1])} : ${print(node.args[2])})`;
      case "!_":
      case "-_":
        return `(${node.op[0]}${print(node.args)})`;
      case "&&":
      case "||":
        return `(${node.args.map(print).join(` ${node.op} `)})`;
      case "call":
        return call(...node.args);
      case "rcall":
        return method(...node.args);
      default:
        return `(${node.args.map(read).join(` ${node.op} `)})`;
    }
  }

  /** Prints an operand whose cost depends on its size. */
  function read(node: ASTNode): string {
    return `_read(${print(node)})`;
  }

  function loopBody(node: ASTNode): string {
    const before = nodes;
    const source = print(node);
    return `_step(${nodes - before}, ${source})`;
  }

  function call(name: string, operands: ASTNode[]): string {
    const [first, second] = operands;
    if (name === "has" && first && !second) {
      // cel-js's own `has` takes nothing but a chain of field names.
      if (first.op !== "." || isFieldChain(first)) return `has(${print(first)})`;
      return `cel.bind(_it, ${print(first.args[0])}, has(_it.${first.args[1]}))`;
    }
    if (name === "matches" && second?.op === "value" && typeof second.args === "string") compilePattern(second.args);
    return `${REPLACED.has(name) ? "_" : ""}${name}(${operands.map(read).join(", ")})`;
  }

  function method(name: string, receiver: ASTNode, operands: ASTNode[]): string {
    const [first, ...rest] = operands;
    const namespace = receiver.op === "id" ? receiver.args : "";
    if (NAMESPACES.has(namespace)) return call(`_${namespace}_${name}`, operands);
    if (REPLACED.has(name)) return call(name, [receiver, ...operands]);
    if (namespace === "cel") return `cel.${name}(${operands.map(print).join(", ")})`;
    if (first && namespace === "optional" && name === "ofNonZeroValue") {
      return `cel.bind(_it, ${print(first)}, _isZero(_it) ? dyn(optional.none()) : dyn(optional.of(_it)))`;
    }
    if (first && rest[0] && (name === "optMap" || name === "optFlatMap")) {
      const mapped = `cel.bind(${print(first)}, _it.value(), ${print(rest[0])})`;
      const present = name === "optMap" ? `optional.of(${mapped})` : mapped;
      return `cel.bind(_it, ${print(receiver)}, _it.hasValue() ? dyn(${present}) : dyn(optional.none()))`;
    }
    if (first && LOOPS.has(name))
      return `${read(receiver)}.${name}(${[print(first), ...rest.map(loopBody)].join(", ")})`;
    if (first && name.startsWith("get")) nodes += TIME_ZONE_STEPS;
    return `${namespace === "optional" ? namespace : read(receiver)}.${name}(${operands.map(read).join(", ")})`;
  }

  return { source: print(root), variables };
}

function isFieldChain(node: ASTNode): boolean {
  return node.op === "id" || ((node.op === "." || node.op === ".?") && isFieldChain(node.args[0]));
}
