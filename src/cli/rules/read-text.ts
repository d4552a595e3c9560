import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { decodeText } from "../../util/decode.ts";
import { messageOf, UserError } from "../../util/errors.ts";

const LIMIT_MIB = 64;
const LIMIT = LIMIT_MIB * 2 ** 20;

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

/** Reads a file, or stdin for `-`. Its line ends become `\n`. */
export async function readText(path: string): Promise<TextFile> {
  const name = path === "-" ? "stdin" : path;
  try {
    const text = decodeText(await readBytes(path), "YAML or JSON");
    // Files joined with `cat` have a byte order mark at the start of each part.
    return { name, text: text.replace(/^\uFEFF+/gm, "").replace(/\r\n?/g, "\n") };
  } catch (error) {
    const cause = CAUSES[(error as NodeJS.ErrnoException).code ?? ""] ?? messageOf(error);
    throw new UserError(`cannot read ${name}: ${cause}`);
  }
}

async function readBytes(path: string): Promise<Buffer> {
  const tooLarge = new Error(`it is larger than ${LIMIT_MIB} MiB; split it`);
  if (path !== "-" && (await stat(path)).size > LIMIT) throw tooLarge;
  // Count while reading too, since `stat` gives no size for a pipe.
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of (path === "-" ? process.stdin : createReadStream(path)) as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > LIMIT) throw tooLarge;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
