// The part of the surface that shows without a cluster.
import { stringify } from "yaml";
import { outputOf } from "../build.ts";
import { OBJECTS } from "../rules/samples.ts";
import { commandFacts } from "./commands.ts";
import { fieldFacts } from "./json-fields.ts";
import { packageFacts } from "./package.ts";

export async function offlineFacts() {
  const explained = await outputOf(["explain", "-f", "-", "-o", "json"], stringify({ kind: "List", items: OBJECTS }));
  return {
    package: await packageFacts(),
    commands: await commandFacts(),
    "explain-json": fieldFacts([JSON.parse(explained)]),
  };
}
