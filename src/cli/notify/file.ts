import { dirname } from "node:path";
import type { NotifyConfig } from "../../notify/destination.ts";
import { readSecret } from "../../notify/secrets.ts";
import { messageOf, UserError } from "../../util/errors.ts";
import { readText, type TextFile } from "../../util/read-text.ts";
import { isStream, watchFiles } from "../files/watch.ts";
import { parseNotifyFile } from "./parse.ts";

export interface NotifyListener {
  /** Called when the file has changed and is valid. */
  onConfig(config: NotifyConfig): void;
  /** Called once for each change that makes it invalid. The last valid file stays in use. */
  onError(error: Error): void;
}

/** A notification file that was valid when it was read, as were the secrets that it names. */
export class NotifyFile {
  readonly config: NotifyConfig;
  readonly #path: string;
  #text: string;

  static async load(path: string): Promise<NotifyFile> {
    const file = await readNotifyFile(path);
    return new NotifyFile(path, file.text, await compile(file, path));
  }

  private constructor(path: string, text: string, config: NotifyConfig) {
    this.#path = path;
    this.#text = text;
    this.config = config;
  }

  /** An invalid file is tried again and again, since the kubelet may bring its Secret later than its ConfigMap. */
  watch({ onConfig, onError }: NotifyListener): void {
    const reload = async (): Promise<void> => {
      if (await isStream(this.#path)) return;
      const file = await readNotifyFile(this.#path);
      if (file.text === this.#text) return;
      const config = await compile(file, this.#path);
      this.#text = file.text;
      onConfig(config);
    };
    watchFiles([this.#path], { reload, onError, retries: true });
  }
}

function readNotifyFile(path: string): Promise<TextFile> {
  return readText(path, { limitMiB: 1 });
}

/** Reads and parses the file, and leaves its secrets alone. */
export async function readConfig(path: string): Promise<NotifyConfig> {
  return parseNotifyFile(await readNotifyFile(path), dirname(path)).config;
}

async function compile(file: TextFile, path: string): Promise<NotifyConfig> {
  const { config, secrets } = parseNotifyFile(file, dirname(path));
  for (const { file: secret, place } of secrets) {
    await readSecret(secret).catch((error: unknown) => {
      throw new UserError(`${place}: ${messageOf(error)}`);
    });
  }
  return config;
}
