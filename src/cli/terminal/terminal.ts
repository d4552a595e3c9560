import { oneLine, plainLine } from "../../util/text.ts";

const CODES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33 } as const;

export type Colour = keyof typeof CODES;

/** What an output stream can display. A pipe has no colour and no width limit. */
export interface Screen {
  readonly interactive: boolean;
  readonly hasColour: boolean;
  readonly columns: number;
  readonly rows: number;
  /** The columns that some text takes up. */
  measure(text: string): number;
  /** Shortens text to a width, with an ellipsis in place of its end or its middle. */
  cut(text: string, width: number, position?: "end" | "middle"): string;
}

export const PIPE: Screen = {
  interactive: false,
  hasColour: false,
  columns: Infinity,
  rows: Infinity,
  measure: (text) => text.length,
  cut: (text) => text,
};

export async function screenOf(stream: NodeJS.WriteStream, env = process.env): Promise<Screen> {
  if (!stream.isTTY || env.TERM === "dumb") return PIPE;
  const [{ default: measure }, { default: truncate }] = await Promise.all([
    import("string-width"),
    import("cli-truncate"),
  ]);
  return {
    interactive: true,
    hasColour: !env.NO_COLOR,
    // A CI system's pseudo-terminal may report no size.
    get columns() {
      return stream.columns || 80;
    },
    get rows() {
      return stream.rows || 24;
    },
    measure,
    cut(text, width, position = "end") {
      // The library keeps the whole of a wide character that the cut goes through, so it may need a narrower one.
      for (let limit = width; ; limit--) {
        const cut = truncate(text, limit, { position });
        if (limit <= 0 || measure(cut) <= width) return cut;
      }
    },
  };
}

export function paint(screen: Screen, colour: Colour | undefined, text: string): string {
  return screen.hasColour && colour && text ? `\x1b[${CODES[colour]}m${text}\x1b[0m` : text;
}

/**
 * Makes text safe to print as one line. Escapes control characters, and breaks up `::name` and `##[name]`, which GitHub
 * Actions and Azure Pipelines read as commands.
 */
export function sanitize(text: string): string {
  return withoutCommands(oneLine(text));
}

/** A line of a program's output, made safe to print behind a bar. It keeps its spacing, and loses its colours. */
export function quote(line: string): string {
  return withoutCommands(plainLine(`| ${line}`));
}

function withoutCommands(line: string): string {
  return line.replace(/^::/, ": :").replace(/##(?=\w*\[)/g, "## ");
}

export interface Layout {
  /** Replaces the indent on the first line, so it must be `indent` columns wide. It may be coloured. */
  readonly label?: string;
  readonly indent?: number;
  readonly colour?: Colour;
}

/** Sanitizes text and wraps it to the screen's width, with a hanging indent. */
export function paragraph(screen: Screen, text: string, { indent = 0, label, colour }: Layout = {}): string[] {
  const margin = " ".repeat(indent);
  return wrap(screen, sanitize(text), Math.max(screen.columns - indent, 2)).map(
    (line, index) => (index === 0 ? (label ?? margin) : margin) + paint(screen, colour, line),
  );
}

function wrap(screen: Screen, text: string, room: number): string[] {
  if (screen.measure(text) <= room) return [text];
  const lines: string[] = [];
  let line = "";
  for (const word of text.split(" ")) {
    if (line && screen.measure(`${line} ${word}`) <= room) {
      line += ` ${word}`;
      continue;
    }
    if (line) lines.push(line);
    line = "";
    for (const piece of screen.measure(word) <= room ? [word] : word) {
      if (screen.measure(line + piece) > room) {
        lines.push(line);
        line = "";
      }
      line += piece;
    }
  }
  return [...lines, line];
}

export function joinLines(lines: readonly string[]): string {
  return lines.map((line) => `${line}\n`).join("");
}

/** Resolves to false if the write failed, as when the pipe is closed. */
export function write(stream: NodeJS.WriteStream, text: string): Promise<boolean> {
  return new Promise((resolve) => stream.write(text, (error) => resolve(!error)));
}

/** Flushes stdout and stderr, then exits without waiting for requests in flight. */
export async function exit(code: number): Promise<never> {
  await Promise.all([write(process.stdout, ""), write(process.stderr, "")]);
  process.exit(code);
}
