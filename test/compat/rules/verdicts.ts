import { outputOf } from "../build.ts";
import type { Recording } from "../recordings.ts";

/** What `explain` makes of a recording's objects under one of its rule files. Messages may be reworded, and are left out. */
export async function verdictsUnder(recording: Recording, file: string): Promise<string[]> {
  const [objects, rules] = [recording.path("rules/objects.yaml"), recording.path(`rules/files/${file}`)];
  const rows = JSON.parse(await outputOf(["explain", "-f", objects, "--rules", rules, "-o", "json"]));
  // An object that no rule covers may come to be judged better.
  return rows
    .filter(({ basis }: any) => basis === "rule")
    .map(({ kind, name, status }: any) => `${kind} ${name} is ${status}`);
}
