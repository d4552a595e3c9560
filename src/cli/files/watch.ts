import { stat } from "node:fs/promises";
import { messageOf } from "../../util/errors.ts";

export interface FileWatcher {
  /** Reads the files again. Rejects if they are invalid. */
  reload(): Promise<void>;
  /** Called once for each change that makes the files invalid. */
  onError(error: Error): void;
  /** Whether to keep trying after an error, for files that name others which may be yet to arrive. */
  readonly retries?: boolean;
}

const INTERVAL = 500;

/**
 * Reloads once at first, and then whenever the files change, until the returned function is called.
 *
 * It polls, because inotify watches an inode, not a path, and would miss the symlink swap with which the kubelet
 * updates a mounted ConfigMap, an editor's rename, and changes on a network file system.
 */
export function watchFiles(files: readonly string[], watcher: FileWatcher, interval = INTERVAL): () => void {
  let seen: string | undefined;
  let read: string | undefined;
  let failed = false;
  let stopped = false;

  async function poll(): Promise<void> {
    const previous = seen;
    seen = (await Promise.all(files.map(fingerprint))).join();
    const changed = seen !== read;
    // Wait until the files are unchanged for one interval, in case they are still being written.
    if (seen === previous && (changed || (failed && watcher.retries))) {
      [read, failed] = [seen, false];
      await watcher.reload().catch((error: unknown) => {
        failed = true;
        if (changed && !stopped) watcher.onError(error instanceof Error ? error : new Error(messageOf(error)));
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

/** Stdin and pipes can be read only once. */
export async function isStream(file: string): Promise<boolean> {
  return (
    file === "-" ||
    stat(file).then(
      (info) => info.isFIFO() || info.isSocket(),
      () => false,
    )
  );
}
