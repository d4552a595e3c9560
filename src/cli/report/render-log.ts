import type { ContainerLog } from "../../engine/report/document.ts";
import { paragraph, quote, type Screen } from "../terminal/terminal.ts";

/** A log under its heading. Its lines are not wrapped, so that they can be copied. */
export function logLines(log: ContainerLog | undefined, screen: Screen, indent: number): string[] {
  if (!log) return [];
  const { pod, container, lines, error } = log;
  const remark = error ?? (lines.length === 0 ? "it is empty" : "");
  const heading = `log of container ${container} in pod ${pod}: ${remark}`;
  return [
    ...paragraph(screen, heading, { indent, colour: error ? "yellow" : "dim" }),
    ...lines.map((line) => " ".repeat(indent) + quote(line)),
  ];
}
