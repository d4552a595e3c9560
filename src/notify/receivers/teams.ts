// An Adaptive Card for a Teams workflow. A TextBlock would read Markdown, so all text is in TextRuns, which do not.
import type { ChatMessage } from "./chat-message.ts";

export function teamsBody({ title, sections, links }: ChatMessage): object {
  const block = (text: string, style: object, spacing?: string): object => ({
    type: "RichTextBlock",
    spacing,
    inlines: [{ type: "TextRun", text, ...style }],
  });
  const content = {
    type: "AdaptiveCard",
    version: "1.4",
    body: [
      block(title, { weight: "Bolder", size: "Medium" }),
      ...sections.flatMap(({ heading, lines }) => [
        block(heading, { weight: "Bolder" }),
        ...lines.map((line) => block(line, {}, "None")),
      ]),
    ],
    actions: links.map(({ label, url }) => ({ type: "Action.OpenUrl", title: label, url })),
    msteams: { width: "Full" },
  };
  return { type: "message", attachments: [{ contentType: "application/vnd.microsoft.card.adaptive", content }] };
}
