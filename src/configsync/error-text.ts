// The text of Config Sync's errors: `KNV2009: what happened`, a block for each object, and a link.
import { abridge } from "../util/text.ts";

const LINK = /For more information, see \S+\s*$/;
const FIRST_OBJECT = /\n\n(?:source: (.*)\n)?(?:namespace: .*\n)?metadata\.name:.*\ngroup:/;
/** A longer path would leave too little room for what happened. */
const PATH_LIMIT = 100;

/**
 * An error as one line of at most `limit` characters, without its link. If that is too long, the blocks about its
 * objects give way to the first one's file, and the rest is abridged.
 */
export function excerptOf(message: string, limit: number): string {
  const text = message.replace(LINK, "");
  const objects = FIRST_OBJECT.exec(text);
  if (!objects || text.trimEnd().length <= limit) return abridge(text, limit);
  const file = objects[1] ? ` (in ${abridge(objects[1], Math.min(PATH_LIMIT, Math.floor(limit / 4)))})` : "";
  return abridge(text.slice(0, objects.index), limit - file.length) + file;
}
