// The labelled lines under a sync's title.
import { paint, paragraph, type Colour, type Screen } from "../terminal/terminal.ts";

export const MARGIN = "    ";
const LABEL_WIDTH = "inventory  ".length;

/** No line at all if the text is empty. The label must be safe to print, and the text need not be. */
export function fieldLines(screen: Screen, name: string, text: string, colour?: Colour): string[] {
  const label = MARGIN + paint(screen, "dim", name.padEnd(LABEL_WIDTH));
  return text ? paragraph(screen, text, { label, indent: MARGIN.length + LABEL_WIDTH, colour }) : [];
}
