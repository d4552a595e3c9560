import { isDeepStrictEqual } from "node:util";
import type { RuleSet } from "../../kstatus/rules/rule-set.ts";
import { readText } from "../../util/read-text.ts";
import { isStream, watchFiles } from "../files/watch.ts";
import { compileFiles, lastLoaded } from "./load.ts";

export interface RuleListener {
  /** Called when the files have changed and the new rules compile. */
  onRules(rules: RuleSet): void;
  /** Called once for each change that makes the files invalid. The last valid rules stay in use. */
  onError(error: Error): void;
}

/** Reloads the files that `loadRules` has read when they change, until the returned function is called. */
export function watchRules(files: readonly string[], listener: RuleListener, interval?: number): () => void {
  if (files.length === 0) return () => {};
  let good = lastLoaded(files);
  let stopped = false;

  async function reload(): Promise<void> {
    const texts = await Promise.all(
      files.map(async (file, index) => {
        const earlier = good?.[index];
        return earlier && (await isStream(file)) ? earlier : readText(file);
      }),
    );
    if (isDeepStrictEqual(texts, good)) return;
    const rules = await compileFiles(texts);
    good = texts;
    if (!stopped) listener.onRules(rules);
  }

  const stop = watchFiles(files, { reload, onError: (error) => listener.onError(error) }, interval);
  return () => {
    stopped = true;
    stop();
  };
}
