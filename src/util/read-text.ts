import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { decodeText } from "./decode.ts";
import { messageOf, UserError } from "./errors.ts";

const CAUSES: Readonly<Record<string, string>> = {
  ENOENT: "there is no such file; check the path",
  ENOTDIR: "there is no such file; check the path",
  EISDIR: "it is a folder; name the files in it",
  EACCES: "permission denied; make it readable",
};

export interface TextFile {
  /** The name to show in an error. */
  readonly name: string;
  readonly text: string;
}

export interface ReadOptions {
  /** The name to show in an error. @default the path */
  readonly name?: string;
  /** What the file should hold, for an error. @default "YAML or JSON" */
  readonly expected?: string;
  /** @default 64 */
  readonly limitMiB?: number;
}

/** Reads a file, or stdin for `-`. Its line ends become `\n`. */
export async function readText(path: string, options: ReadOptions = {}): Promise<TextFile> {
  const { name = path === "-" ? "stdin" : path, expected = "YAML or JSON", limitMiB = 64 } = options;
  try {
    const text = decodeText(await readBytes(path, limitMiB), expected);
    // Files joined with `cat` have a byte order mark at the start of each part.
    return { name, text: text.replace(/^\uFEFF+/gm, "").replace(/\r\n?/g, "\n") };
  } catch (error) {
    // Node's own message has the path, which `name` may be there to hide.
    const cause = CAUSES[(error as NodeJS.ErrnoException).code ?? ""] ?? messageOf(error).replace(` '${path}'`, "");
    throw new UserError(`cannot read ${name}: ${cause}`);
  }
}

async function readBytes(path: string, limitMiB: number): Promise<Buffer> {
  const limit = limitMiB * 2 ** 20;
  const tooLarge = new Error(`it is larger than ${limitMiB} MiB; split it`);
  if (path !== "-" && (await stat(path)).size > limit) throw tooLarge;
  // Count while reading too, since `stat` gives no size for a pipe.
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of (path === "-" ? process.stdin : createReadStream(path)) as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > limit) throw tooLarge;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
