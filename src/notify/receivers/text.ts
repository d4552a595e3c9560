// Keeps text from a cluster from becoming a mention, a link or markup. Each receiver adds its own escapes.
import { abridge } from "../../util/text.ts";

const ZERO_WIDTH_SPACE = "\u200b";

/**
 * The places where a client could start something active, even in a field that is documented as plain text. An `@`
 * within a word, as in an image's digest, is left alone.
 */
const ACTIVE = /:(?=\/\/)|\bwww(?=\.)|(?<![a-z\d])@|\](?=\()|\{(?=\{)|<(?=[a-z!@#/])/gi;

/** One line of at most `limit` UTF-16 units, with an invisible break in each of those places. */
export function inert(text: string, limit: number): string {
  return abridge(abridge(text, limit).replace(ACTIVE, `$&${ZERO_WIDTH_SPACE}`), limit);
}

/** Slack and Google Chat both read these three entities. */
export function escapeMarkup(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}
