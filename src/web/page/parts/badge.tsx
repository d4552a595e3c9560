// A verdict or a status. It always has its word and a shape of its own, so colour is never the only sign.
import {
  Ban,
  CircleCheck,
  CircleDashed,
  CircleHelp,
  CircleMinus,
  CircleX,
  Clock,
  EyeOff,
  RefreshCw,
  TimerOff,
  Unplug,
  type LucideIcon,
} from "lucide-preact";
import type { JSX } from "preact";
import { NOT_LIVE, toneOf, type Tone } from "../words.ts";

const ICON_BY_TONE: Readonly<Record<Tone, LucideIcon>> = {
  good: CircleCheck,
  bad: CircleX,
  warn: CircleHelp,
  busy: RefreshCw,
  neutral: CircleMinus,
};

const ICON_BY_WORD = new Map([
  ["Blocked", Ban],
  ["TimedOut", TimerOff],
  ["NotFound", CircleDashed],
  ["Unobservable", EyeOff],
  ["Pending", Clock],
  [NOT_LIVE, Unplug],
]);

export function VerdictIcon({ word, tone = toneOf(word) }: { word: string; tone?: Tone }): JSX.Element {
  const Icon = ICON_BY_WORD.get(word) ?? ICON_BY_TONE[tone];
  return <Icon class="icon" aria-hidden="true" />;
}

interface BadgeProps {
  readonly word: string;
  /** If false, the word is only what was last seen. */
  readonly live?: boolean;
  readonly tone?: Tone;
  /** Shown in place of the word. */
  readonly text?: string;
}

export function Badge({ word, live = true, tone = toneOf(word), text = word }: BadgeProps): JSX.Element {
  return (
    <span class={`badge ${live ? tone : "stale"}`}>
      {live ? <VerdictIcon word={word} tone={tone} /> : <VerdictIcon word={NOT_LIVE} />}
      {live ? text : `was ${text}`}
    </span>
  );
}
