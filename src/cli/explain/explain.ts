import { UserError } from "../../util/errors.ts";
import { loadRules } from "../rules/load.ts";
import { readText } from "../../util/read-text.ts";
import { parseObjects } from "./objects.ts";
import { renderJson, renderText } from "./render.ts";
import { explainAll } from "./rows.ts";

export interface ExplainOptions {
  readonly filename: readonly string[];
  readonly rules?: readonly string[];
  readonly kstatusOnly?: boolean;
  readonly strict?: boolean;
  readonly output: "text" | "json";
}

export async function explain(options: ExplainOptions): Promise<void> {
  const { filename, rules: ruleFiles = [], kstatusOnly, strict, output } = options;
  if ([...filename, ...ruleFiles].filter((path) => path === "-").length > 1) {
    throw new UserError("stdin can be read only once; give - to one flag, and files to the others");
  }
  const rules = await loadRules(ruleFiles);
  const objects: unknown[][] = [];
  for (const path of filename) objects.push(await parseObjects(await readText(path)));

  const rows = explainAll(objects.flat(), { now: Date.now(), kstatusOnly, strict, rules });
  if (rows.length === 0) process.stderr.write("The input holds no objects.\n");
  process.stdout.write(output === "json" ? renderJson(rows) : renderText(rows));
}
