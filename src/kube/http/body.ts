import type { Readable } from "node:stream";
import { asObject, isObject, type JsonObject } from "../../util/json.ts";
import { TimeSlices } from "../../util/time-slices.ts";
import type { ApiRequest } from "../api.ts";
import { ListSplitter } from "./list-splitter.ts";
import { ObjectBuffer } from "./object-buffer.ts";
import type { Incoming } from "./transport.ts";

const NEWLINE = 0x0a;

const slices = new TimeSlices();

/** Calls `onChunk` for each chunk, and resolves at the end. If `onChunk` throws, the stream is destroyed. */
function consume(stream: Readable, onChunk: (chunk: Buffer) => void, yields = true): Promise<void> {
  return new Promise((resolve, reject) => {
    // Node's `stream.finished` reports a premature close for an HTTP/2 stream that is fully received but still unread.
    const ended = (): void =>
      stream.readableEnded ? resolve() : reject(stream.errored ?? new Error("the reply was cut short"));
    if (stream.destroyed || stream.readableEnded) return ended();
    stream.on("end", resolve).on("error", reject).on("close", ended);
    stream.on("data", (chunk: Buffer) => {
      try {
        slices.start();
        onChunk(chunk);
        // Megabytes can arrive in one turn of the event loop, and parsing them all at once would stall it.
        if (!yields || !slices.spent()) return;
        stream.pause();
        void slices.next.then(() => stream.resume());
      } catch (error) {
        reject(error as Error);
        stream.destroy();
      }
    });
  });
}

/** As `consume`, for a body that may be compressed. */
async function consumeDecoded({ headers, body }: Incoming, onChunk: (chunk: Buffer) => void): Promise<void> {
  if (headers["content-encoding"] !== "gzip") return consume(body, onChunk);
  const gunzip = (await import("node:zlib")).createGunzip({ chunkSize: 65_536 });
  const inflate = (chunk: Buffer): void => {
    if (gunzip.write(chunk)) return;
    body.pause();
    gunzip.once("drain", () => body.resume());
  };
  try {
    await Promise.all([consume(gunzip, onChunk), consume(body, inflate, false).then(() => gunzip.end())]);
  } catch (error) {
    gunzip.destroy();
    body.destroy();
    throw error;
  }
}

export async function readText(reply: Incoming): Promise<string> {
  const chunks: Buffer[] = [];
  await consumeDecoded(reply, (chunk) => chunks.push(chunk));
  return Buffer.concat(chunks).toString();
}

/** Undefined for a reply that is not JSON. With `onItem`, only one item of a list is in memory at a time. */
export async function readObject(
  reply: Incoming,
  { onItem, wants }: Pick<ApiRequest, "onItem" | "wants">,
): Promise<JsonObject | undefined> {
  if (!onItem) return parseObject(await readText(reply));
  const splitter = new ListSplitter((json) => {
    const item: unknown = JSON.parse(json);
    if (isObject(item)) onItem(item);
  }, wants);
  await consumeDecoded(reply, (chunk) => splitter.write(chunk));
  return parseObject(splitter.end());
}

/** Calls `onLine` for each complete line. A last line with no newline is dropped. */
export function readLines(
  { body }: Incoming,
  onLine: (text: string) => void,
  wants?: ApiRequest["wants"],
): Promise<void> {
  const pending = new ObjectBuffer(2, wants);
  return consume(body, (chunk) => {
    let start = 0;
    for (let end; (end = chunk.indexOf(NEWLINE, start)) >= 0; start = end + 1) {
      const line = pending.finish(chunk.subarray(start, end));
      if (line) onLine(line);
    }
    if (start < chunk.length) pending.add(chunk.subarray(start));
  });
}

/** Every line of the first `limit` bytes. The rest of the reply is not read. */
export async function readTextLines({ body }: Incoming, limit: number): Promise<string[]> {
  const chunks: Buffer[] = [];
  let size = 0;
  await consume(body, (chunk) => {
    chunks.push(chunk);
    size += chunk.length;
    if (size >= limit) body.destroy();
  }).catch((error: unknown) => {
    if (size < limit) throw error;
  });
  const text = Buffer.concat(chunks, Math.min(size, limit)).toString();
  return text ? text.replace(/\n$/, "").split("\n") : [];
}

/** Undefined for text that is not JSON, such as a load balancer's error page. */
export function parseObject(text: string): JsonObject | undefined {
  try {
    return asObject(JSON.parse(text));
  } catch {
    return undefined;
  }
}
