import { stat } from "node:fs/promises";
import { isDeepStrictEqual } from "node:util";
import type { RuleSet } from "../../kstatus/rules/rule-set.ts";
import { messageOf } from "../../util/errors.ts";
import { compileFiles, lastLoaded } from "./load.ts";
import { readText } from "./read-text.ts";

export interface RuleListener {
  /** The files say something new, and it compiles. */
  onRules(rules: RuleSet): void;
  /** The files changed and are bad. Called once for each change; the last good rules still hold. */
  onError(error: Error): void;
}

const INTERVAL = 500;

/**
 * Follows the files that `loadRules` has read, until the returned function is called.
 *
 * It polls, because that follows a path wherever it leads: through the symlink that the kubelet swaps in a mounted
 * ConfigMap, an editor's rename, or a network file system. File events stay with the inode.
 */
export function watchRules(files: readonly string[], listener: RuleListener, interval = INTERVAL): () => void {
  if (files.length === 0) return () => {};
  let good = lastLoaded(files);
  let seen: string | undefined;
  let read: string | undefined;
  let stopped = false;

  async function reload(): Promise<void> {
    // Stdin and pipes can be read only once.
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

  async function poll(): Promise<void> {
    const previous = seen;
    seen = (await Promise.all(files.map(fingerprint))).join();
    // A file that is still being written is left until it has rested for one interval.
    if (seen === previous && seen !== read) {
      read = seen;
      await reload().catch((error: unknown) => {
        if (!stopped) listener.onError(error instanceof Error ? error : new Error(messageOf(error)));
      });
    }
    if (!stopped) timer.refresh();
  }

  const timer = setTimeout(() => void poll(), interval).unref();
  return () => {
    stopped = true;
    clearTimeout(timer);
  };
}

async function fingerprint(file: string): Promise<string> {
  const info = await stat(file).catch(() => undefined);
  return info ? `${info.dev}:${info.ino}:${info.size}:${info.mtimeMs}:${info.ctimeMs}` : "missing";
}

async function isStream(file: string): Promise<boolean> {
  return (
    file === "-" ||
    stat(file).then(
      (info) => info.isFIFO() || info.isSocket(),
      () => false,
    )
  );
}
