import { stat } from "node:fs/promises";
import { isDeepStrictEqual } from "node:util";
import type { RuleSet } from "../../kstatus/rules/rule-set.ts";
import { messageOf } from "../../util/errors.ts";
import { compileFiles, lastLoaded } from "./load.ts";
import { readText } from "./read-text.ts";

export interface RuleListener {
  /** Called when the files have changed and the new rules compile. */
  onRules(rules: RuleSet): void;
  /** Called once for each change that makes the files invalid. The last valid rules stay in use. */
  onError(error: Error): void;
}

const INTERVAL = 500;

/**
 * Reloads the files that `loadRules` has read when they change, until the returned function is called.
 *
 * It polls, because inotify watches an inode, not a path, and would miss the symlink swap with which the kubelet
 * updates a mounted ConfigMap, an editor's rename, and changes on a network file system.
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
    // Wait until the files are unchanged for one interval, in case they are still being written.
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
