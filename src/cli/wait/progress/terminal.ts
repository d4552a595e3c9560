import { monotonicNow } from "../../../util/clock.ts";
import { beforeLogin, isLoggingIn } from "../../../util/logins.ts";
import { colourOf } from "../../report/colours.ts";
import { joinLines, paragraph } from "../../terminal/terminal.ts";
import { hasSucceeded, type Outcome } from "../outcome.ts";
import { detailLines } from "../render.ts";
import { summaryOf, type WaitSummary } from "../summary.ts";
import {
  blockedNote,
  clock,
  headingOf,
  OBJECTS_NAMED,
  slotOf,
  totalsSoFar,
  warningOf,
  worstSoFarFirst,
  type OutputContext,
  type Progress,
} from "./progress.ts";

const FRAME_INTERVAL = 250;
/** Among many syncs, only as many are shown as can have this many lines each. */
const LINES_FOR_EACH = 4;

/** A block at the foot of the terminal that is drawn over itself, and leaves nothing behind. */
export class TtyProgress implements Progress {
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
    this.#outcomes.set(slotOf(outcome, this.#output), outcome);
  }

  forget(outcome: Outcome): void {
    this.#outcomes.delete(slotOf(outcome, this.#output));
  }

  warn(text: string, context?: string): void {
    this.#replace("");
    const warning = warningOf(text, context, this.#output);
    this.#output.write(joinLines(paragraph(this.#output.screen, warning, { colour: "yellow" })));
  }

  close(): void {
    clearInterval(this.#timer);
    this.#stopClearing();
    this.#replace("");
  }

  #draw(): void {
    if (isLoggingIn() || this.#outcomes.size === 0) return;
    const { screen, startedAt, all } = this.#output;
    const elapsed = ` [${clock(monotonicNow() - startedAt)}]`;
    const outcomes = all ? worstSoFarFirst(this.#outcomes.values()) : [...this.#outcomes.values()];
    const totals = all ? paragraph(screen, totalsSoFar(outcomes) + elapsed, { colour: "bold" }) : [];
    // A line that has scrolled off the top cannot be drawn over.
    const height = screen.rows - 1;
    const room = Math.max(height - totals.length, 0);
    const shown = all ? outcomes.filter((each) => !hasSucceeded(each)).slice(0, room / LINES_FOR_EACH) : outcomes;
    const share = Math.max(Math.floor(room / shown.length), 1);
    const blocks = shown.flatMap((outcome) => this.#linesOf(outcome, all ? "" : elapsed).slice(0, share));
    this.#replace(joinLines([...totals, ...blocks].slice(0, height)));
  }

  #linesOf(outcome: Outcome, elapsed: string): string[] {
    const { screen } = this.#output;
    const summary = this.#summaries.get(outcome) ?? summaryOf(outcome);
    this.#summaries.set(outcome, summary);
    const remarks = [...summary.remarks, ...blockedNote(outcome, this.#output)];
    return [
      ...paragraph(screen, headingOf(outcome, summary, this.#output) + elapsed, { colour: colourOf(summary.word) }),
      ...detailLines({ ...summary, remarks }, screen, OBJECTS_NAMED),
    ];
  }

  #replace(frame: string): void {
    if (frame === this.#frame) return;
    const height = this.#frame.split("\n").length - 1;
    this.#output.write(`${height > 0 ? `\r\x1b[${height}A\x1b[J` : ""}${frame}`);
    this.#frame = frame;
  }
}
