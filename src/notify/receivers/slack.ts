// A message for a Slack incoming webhook. Text from the cluster goes only into `plain_text`.
import type { ChatMessage } from "./chat-message.ts";
import { escapeMarkup } from "./text.ts";

const LONGEST_SECTION = 3000;

export function slackBody({ title, sections, links }: ChatMessage): object {
  const plain = (text: string): object => ({ type: "section", text: { type: "plain_text", text, emoji: false } });
  const remark = (text: string): object => ({ type: "context", elements: [{ type: "mrkdwn", text, verbatim: true }] });
  return {
    // With blocks, this is shown only in notifications.
    text: escapeMarkup(title),
    mrkdwn: false,
    unfurl_links: false,
    unfurl_media: false,
    blocks: [
      plain(escapeMarkup(title)),
      ...sections.flatMap(({ heading, lines }) => [remark(`*${heading}*`), ...paragraphs(lines).map(plain)]),
      ...links.map(({ label, url }) => remark(`<${url}|${label}>`)),
    ],
  };
}

/** Joins the lines into as few sections as will hold them. */
function paragraphs(lines: readonly string[]): string[] {
  const result: string[] = [];
  for (const line of lines.map(escapeMarkup)) {
    const joined = `${result.at(-1)}\n${line}`;
    if (result.length > 0 && joined.length <= LONGEST_SECTION) result.splice(-1, 1, joined);
    else result.push(line);
  }
  return result;
}
