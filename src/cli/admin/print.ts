import { oneLine } from "../../util/text.ts";

export function print(line: string): void {
  process.stdout.write(`${oneLine(line)}\n`);
}

export function hint(line: string): void {
  process.stderr.write(`hint: ${oneLine(line)}\n`);
}

export function warn(line: string): void {
  process.stderr.write(`warning: ${oneLine(line)}\n`);
}
