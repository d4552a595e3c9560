// A card for a Google Chat webhook. A message's own `text` has markup with no escapes, and a card's HTML has them.
import type { ChatMessage } from "./chat-message.ts";
import { escapeMarkup } from "./text.ts";

export function googleChatBody({ title, sections, links }: ChatMessage): object {
  const paragraphs = [
    `<b>${escapeMarkup(title)}</b>`,
    ...sections.map(({ heading, lines }) => [`<b>${heading}</b>`, ...lines.map(escapeMarkup)].join("<br>")),
    ...links.map(({ label, url }) => `<a href="${url}">${label}</a>`),
  ];
  const card = { sections: [{ widgets: paragraphs.map((text) => ({ textParagraph: { text } })) }] };
  return { fallbackText: title, cardsV2: [{ cardId: "rollout", card }] };
}
