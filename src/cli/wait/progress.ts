import { monotonicNow } from "../../util/clock.ts";
import { formatDuration } from "../../util/duration.ts";
import { beforeLogin, isLoggingIn } from "../../util/logins.ts";
import { abridge } from "../../util/text.ts";
import { ResettableTimer } from "../../util/timers.ts";
import { colourOf } from "../report/wording.ts";
import { joinLines, paragraph, sanitize, type Screen } from "../terminal/terminal.ts";
import { detailLines, type Setting } from "./render.ts";
import { summaryOf, type WaitSummary } from "./summary.ts";
import type { Outcome } from "./waiter.ts";

/** Shows how a wait is going. */
export interface Progress {
  show(outcome: Outcome): void;
  warn(text: string): void;
  close(): void;
}

export interface OutputContext extends Setting {
  readonly screen: Screen;
  readonly startedAt: number;
  write(text: string): void;
}

export function progressOn(output: OutputContext): Progress {
  return output.screen.interactive ? new TtyProgress(output) : new LogProgress(output);
}

/** A change of detail alone is logged at most this often, since a large inventory changes all the time. */
const DETAIL_INTERVAL = 2000;
const FRAME_INTERVAL = 250;
const OBJECTS_NAMED = 3;
const CAUSE_LIMIT = 300;

function headingOf({ context }: Outcome, { word, subject }: WaitSummary, { several }: OutputContext): string {
  return `${several ? `${context}: ` : ""}${word}: ${subject}`;
}

function blockedNote({ blockedUntil }: Outcome, { startedAt }: OutputContext): string[] {
  if (blockedUntil === Infinity || blockedUntil <= monotonicNow()) return [];
  return [`giving up at ${clock(blockedUntil - startedAt)} unless a retry heals it`];
}

function clock(elapsed: number): string {
  return formatDuration(Math.floor(elapsed / 1000) * 1000);
}

/** One line for each change. */
class LogProgress implements Progress {
  readonly #output: OutputContext;
  readonly #last = new Map<string, { readonly key: string; readonly line: string; readonly at: number }>();
  readonly #held = new Map<string, Outcome>();
  readonly #timer = new ResettableTimer(() => [...this.#held.values()].forEach((outcome) => this.show(outcome)));

  constructor(output: OutputContext) {
    this.#output = output;
  }

  show(outcome: Outcome): void {
    const { context, report, relation, relevant, problem, code, recorded } = outcome;
    const now = monotonicNow();
    this.#held.delete(context);
    // Neither is news, and each passes in a moment.
    if (relation === "asking" || (relevant && report?.origin === "live" && !report.current)) return;
    const key = JSON.stringify([
      report?.commit,
      report?.current && report.verdict?.reason,
      relation,
      !problem,
      code,
      recorded?.reason,
    ]);
    const catchingUp = relevant && !report?.current;
    // A controller mostly catches up before that is worth a line.
    if (catchingUp && this.#last.get(context)?.key !== key) this.#last.set(context, { key, line: "", at: now });
    const last = this.#last.get(context);
    if (last?.key === key && now < last.at + DETAIL_INTERVAL) {
      this.#held.set(context, outcome);
      return this.#timer.setNoLaterThan(last.at + DETAIL_INTERVAL);
    }
    const line = this.#lineFor(outcome);
    this.#last.set(context, { key, line, at: now });
    if (line !== last?.line) this.#output.write(`${`[${clock(now - this.#output.startedAt)}]`.padEnd(7)} ${line}\n`);
  }

  warn(text: string): void {
    this.#output.write(`warning: ${sanitize(text)}\n`);
  }

  close(): void {
    this.#timer.cancel();
  }

  #lineFor(outcome: Outcome): string {
    const summary = summaryOf(outcome, this.#output.target);
    const objects = summary.objects.slice(0, OBJECTS_NAMED);
    const parts = [
      headingOf(outcome, summary, this.#output),
      ...summary.remarks,
      ...objects.map(({ name, cause }) => `${name}: ${abridge(cause, CAUSE_LIMIT)}`),
      ...blockedNote(outcome, this.#output),
    ];
    return sanitize(parts.join(" | "));
  }
}

/** A block at the foot of the terminal that is drawn over itself, and leaves nothing behind. */
class TtyProgress implements Progress {
  readonly #output: OutputContext;
  readonly #outcomes = new Map<string, Outcome>();
  readonly #summaries = new WeakMap<Outcome, WaitSummary>();
  readonly #timer = setInterval(() => this.#draw(), FRAME_INTERVAL);
  /** A redraw would wipe the prompt of a credential plugin. */
  readonly #stopClearing = beforeLogin(() => this.#replace(""));
  #frame = "";

  constructor(output: OutputContext) {
    this.#output = output;
  }

  show(outcome: Outcome): void {
    this.#outcomes.set(outcome.context, outcome);
  }

  warn(text: string): void {
    this.#replace("");
    this.#output.write(joinLines(paragraph(this.#output.screen, `warning: ${text}`, { colour: "yellow" })));
  }

  close(): void {
    clearInterval(this.#timer);
    this.#stopClearing();
    this.#replace("");
  }

  #draw(): void {
    if (isLoggingIn()) return;
    const { screen, startedAt, target } = this.#output;
    const elapsed = clock(monotonicNow() - startedAt);
    const blocks = [...this.#outcomes.values()].map((outcome) => {
      const summary = this.#summaries.get(outcome) ?? summaryOf(outcome, target);
      this.#summaries.set(outcome, summary);
      const remarks = [...summary.remarks, ...blockedNote(outcome, this.#output)];
      const heading = `${headingOf(outcome, summary, this.#output)} [${elapsed}]`;
      return [
        ...paragraph(screen, heading, { colour: colourOf(summary.word) }),
        ...detailLines({ ...summary, remarks }, screen, OBJECTS_NAMED),
      ];
    });
    // A line that has scrolled off the top cannot be drawn over.
    const room = screen.rows - 1;
    const share = Math.max(Math.floor(room / blocks.length), 1);
    this.#replace(joinLines(blocks.flatMap((lines) => lines.slice(0, share)).slice(0, room)));
  }

  #replace(frame: string): void {
    if (frame === this.#frame) return;
    const height = this.#frame.split("\n").length - 1;
    this.#output.write(`${height > 0 ? `\r\x1b[${height}A\x1b[J` : ""}${frame}`);
    this.#frame = frame;
  }
}
