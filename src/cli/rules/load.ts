import type { RuleSet } from "../../kstatus/rules/rule-set.ts";
import { readText, type TextFile } from "../../util/read-text.ts";

/** The files that `loadRules` last read for each list of paths, so that `watchRules` misses no change in between. */
const loaded = new Map<string, readonly TextFile[]>();

/** Reads and compiles the user's rules. Throws a `UserError` with file, line and cause if they are bad. */
export async function loadRules(files: readonly string[]): Promise<RuleSet | undefined> {
  if (files.length === 0) return undefined;
  const texts = await Promise.all(files.map((file) => readText(file)));
  loaded.set(files.join("\0"), texts);
  return compileFiles(texts);
}

export function lastLoaded(files: readonly string[]): readonly TextFile[] | undefined {
  return loaded.get(files.join("\0"));
}

/** The YAML and CEL libraries are loaded only by a process that has rules. */
export async function compileFiles(texts: readonly TextFile[]): Promise<RuleSet> {
  const { parseRules } = await import("./parse.ts");
  return parseRules(texts);
}
