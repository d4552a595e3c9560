import { formatDuration } from "../../util/duration.ts";
import { truncate } from "../../util/text.ts";
import { Alarm } from "../../util/timers.ts";
import { toneOf } from "../report/wording.ts";
import { inert, joinLines, paragraph, type Screen } from "../terminal/terminal.ts";
import { accountOf, type Account } from "./account.ts";
import { detailLines, type Setting } from "./render.ts";
import type { Outcome } from "./vigil.ts";

/** Shows how a wait is going. */
export interface Progress {
  show(outcome: Outcome): void;
  warn(text: string): void;
  close(): void;
}

export interface Stage extends Setting {
  readonly screen: Screen;
  readonly startedAt: number;
  write(text: string): void;
}

export function progressOn(stage: Stage): Progress {
  return stage.screen.interactive ? new Board(stage) : new Journal(stage);
}

/** A change of detail alone is logged at most this often, since a large inventory changes all the time. */
const DETAIL_INTERVAL = 2000;
const FRAME_INTERVAL = 250;
const OBJECTS_NAMED = 3;
const CAUSE_LIMIT = 300;

function headingOf({ context }: Outcome, { word, subject }: Account, { several }: Stage): string {
  return `${several ? `${context}: ` : ""}${word}: ${subject}`;
}

function blockedNote({ blockedUntil }: Outcome, { startedAt }: Stage): string[] {
  if (blockedUntil === Infinity || blockedUntil <= Date.now()) return [];
  return [`giving up at ${clock(blockedUntil - startedAt)} unless a retry heals it`];
}

function clock(elapsed: number): string {
  return formatDuration(Math.floor(elapsed / 1000) * 1000);
}

/** One line for each change. */
class Journal implements Progress {
  readonly #stage: Stage;
  readonly #last = new Map<string, { readonly key: string; readonly line: string; readonly at: number }>();
  readonly #held = new Map<string, Outcome>();
  readonly #alarm = new Alarm(() => [...this.#held.values()].forEach((outcome) => this.show(outcome)));

  constructor(stage: Stage) {
    this.#stage = stage;
  }

  show(outcome: Outcome): void {
    const { context, finding, kinship, relevant, problem, code } = outcome;
    const now = Date.now();
    this.#held.delete(context);
    // Neither is news, and each passes in a moment.
    if (kinship === "asking" || (relevant && finding?.origin === "live" && !finding.current)) return;
    const key = JSON.stringify([finding?.commit, finding?.current && finding.verdict?.reason, kinship, !problem, code]);
    const catchingUp = relevant && !finding?.current;
    // A controller mostly catches up before that is worth a line.
    if (catchingUp && this.#last.get(context)?.key !== key) this.#last.set(context, { key, line: "", at: now });
    const last = this.#last.get(context);
    if (last?.key === key && now < last.at + DETAIL_INTERVAL) {
      this.#held.set(context, outcome);
      return this.#alarm.setNoLaterThan(last.at + DETAIL_INTERVAL);
    }
    const line = this.#lineFor(outcome);
    this.#last.set(context, { key, line, at: now });
    if (line !== last?.line) this.#stage.write(`${`[${clock(now - this.#stage.startedAt)}]`.padEnd(7)} ${line}\n`);
  }

  warn(text: string): void {
    this.#stage.write(`warning: ${inert(text)}\n`);
  }

  close(): void {
    this.#alarm.cancel();
  }

  #lineFor(outcome: Outcome): string {
    const account = accountOf(outcome, this.#stage.target);
    const objects = account.objects.slice(0, OBJECTS_NAMED);
    const parts = [
      headingOf(outcome, account, this.#stage),
      ...account.remarks,
      ...objects.map(({ name, cause }) => `${name}: ${truncate(cause, CAUSE_LIMIT)}`),
      ...blockedNote(outcome, this.#stage),
    ];
    return inert(parts.join(" | "));
  }
}

/** A block at the foot of the terminal that is drawn over itself, and leaves nothing behind. */
class Board implements Progress {
  readonly #stage: Stage;
  readonly #outcomes = new Map<string, Outcome>();
  readonly #accounts = new WeakMap<Outcome, Account>();
  readonly #timer = setInterval(() => this.#draw(), FRAME_INTERVAL);
  #frame = "";

  constructor(stage: Stage) {
    this.#stage = stage;
  }

  show(outcome: Outcome): void {
    this.#outcomes.set(outcome.context, outcome);
  }

  warn(text: string): void {
    this.#replace("");
    this.#stage.write(joinLines(paragraph(this.#stage.screen, `warning: ${text}`, { tone: "yellow" })));
  }

  close(): void {
    clearInterval(this.#timer);
    this.#replace("");
  }

  #draw(): void {
    const { screen, startedAt, target } = this.#stage;
    const elapsed = clock(Date.now() - startedAt);
    const blocks = [...this.#outcomes.values()].map((outcome) => {
      const account = this.#accounts.get(outcome) ?? accountOf(outcome, target);
      this.#accounts.set(outcome, account);
      const remarks = [...account.remarks, ...blockedNote(outcome, this.#stage)];
      const heading = `${headingOf(outcome, account, this.#stage)} [${elapsed}]`;
      return [
        ...paragraph(screen, heading, { tone: toneOf(account.word) }),
        ...detailLines({ ...account, remarks }, screen, OBJECTS_NAMED),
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
    this.#stage.write(`${height > 0 ? `\r\x1b[${height}A\x1b[J` : ""}${frame}`);
    this.#frame = frame;
  }
}
