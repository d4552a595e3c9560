// A run in which nothing happens breaks no promise, so a run must also show that its histories got somewhere.

/** The least share of histories, in percent, that must reach each thing. Most are half of what is usual. */
const FLOORS = {
  "entered Succeeded": 30,
  "entered Failed": 15,
  "entered Blocked": 20,
  "entered TimedOut": 2,
  "entered Pending": 45,
  "entered InProgress": 40,
  "entered Unobservable": 1,
  "left Succeeded in a rollout": 2,
  "reworded the message": 12,
  "wrote the group": 35,
  "a prune": 7,
  "a retry": 20,
  "a skipped dependant": 5,
  "a new spec for a commit": 12,
  "a write that the reconciler lost": 15,
  "a conflict": 40,
  "a lost reply": 3,
  "a patch that came late": 3,
  "an event 1 s late": 25,
  "a read that was overtaken": 18,
  "an expired watch": 7,
  "an outage": 8,
  "a restart during an apply": 3,
  "a check at rest": 90,
  "a re-sync at rest": 20,
};

/** The windows of docs/condition.md. An excuse that is often needed could hide a fault, so each has a greatest share. */
const CEILINGS = {
  "excused: the old spec's ending": 2,
  "excused: a new spec's apply went unseen": 1,
};

export type Milestone = keyof typeof FLOORS | keyof typeof CEILINGS;

/** How many histories were played, and how many of them reached each thing. */
export interface Coverage {
  histories: number;
  readonly reached: Record<string, number>;
}

const shareOf = ({ reached, histories }: Coverage, what: string) => (100 * (reached[what] ?? 0)) / histories;

/** What too few histories reached, or too many. */
export function shortfalls(survey: Coverage): string[] {
  const say = (what: string, bound: string) => `${what}: ${shareOf(survey, what).toFixed(1)}% of histories, ${bound}`;
  const rare = Object.entries(FLOORS).filter(([what, floor]) => !(shareOf(survey, what) >= floor));
  const common = Object.entries(CEILINGS).filter(([what, ceiling]) => shareOf(survey, what) > ceiling);
  return [
    ...rare.map(([what, floor]) => say(what, `and at least ${floor}% must`)),
    ...common.map(([what, ceiling]) => say(what, `and at most ${ceiling}% may`)),
  ];
}

export function coverageTable(survey: Coverage): string {
  const row = (what: string) =>
    `${String(survey.reached[what] ?? 0).padStart(8)} ${shareOf(survey, what).toFixed(1).padStart(5)}%  ${what}`;
  return Object.keys({ ...FLOORS, ...CEILINGS })
    .map(row)
    .join("\n");
}
