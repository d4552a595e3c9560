import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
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

/** Reads a file, or stdin for `-`, in UTF-8 or UTF-16. Its line ends become `\n`. */
export async function readText(path: string): Promise<TextFile> {
  const name = path === "-" ? "stdin" : path;
  try {
    return { name, text: decode(await readBytes(path)).replace(/\r\n?/g, "\n") };
  } catch (error) {
    const cause = CAUSES[(error as NodeJS.ErrnoException).code ?? ""] ?? messageOf(error);
    throw new UserError(`cannot read ${name}: ${cause}`);
  }
}

async function readBytes(path: string): Promise<Buffer> {
  const tooLarge = new Error(`it is larger than ${LIMIT_MIB} MiB; split it`);
  if (path !== "-" && (await stat(path)).size > LIMIT) throw tooLarge;
  // A pipe has no size to ask for.
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of (path === "-" ? process.stdin : createReadStream(path)) as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > LIMIT) throw tooLarge;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

function decode(bytes: Buffer): string {
  const text = decodeUnicode(bytes);
  if (text.includes("\0")) throw new Error("it is not text; give YAML or JSON in UTF-8");
  // Files that were joined together have a byte order mark at the start of each part.
  return text.replace(/^\uFEFF+/gm, "");
}

/** Without a byte order mark, the zero half of the first character gives UTF-16 away. */
function decodeUnicode(bytes: Buffer): string {
  const [first, second] = bytes;
  if (bytes.length % 2 === 0) {
    if ((first === 0xff && second === 0xfe) || second === 0) return bytes.toString("utf16le");
    if ((first === 0xfe && second === 0xff) || first === 0) return bytes.swap16().toString("utf16le");
  }
  return bytes.toString("utf8");
}
