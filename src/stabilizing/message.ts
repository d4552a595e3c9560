import type { Member } from "../inventory/member.ts";
import { explanationOf } from "../inventory/objects/observation.ts";
import { describeReference, referenceKey } from "../inventory/reference.ts";
import { oneLine, truncate } from "../util/text.ts";
import { isObstacle, STANDINGS, type Counts, type Standing } from "./standing.ts";

export const MESSAGE_LIMIT = 1024;
const NAMED = 5;
const NOTE_LIMIT = 600;
const OBJECT_LIMIT = 400;

const WORDS: Readonly<Partial<Record<Standing, string>>> = {
  rejected: "not applied",
  skipped: "skipped",
  failed: "failed",
  missing: "missing",
  rolling: "in progress",
  unknown: "unknown",
  pending: "pending",
};

export interface Obstacle {
  readonly member: Member;
  readonly standing: Standing;
}

/** The worst few, in an order that does not depend on the order of events or of the inventory. */
export function worstOf(obstacles: readonly Obstacle[], limit = NAMED): Obstacle[] {
  const ranked = obstacles.map((obstacle) => ({
    obstacle,
    rank: String(STANDINGS.indexOf(obstacle.standing) + 10) + referenceKey(obstacle.member.item),
  }));
  ranked.sort((a, b) => (a.rank < b.rank ? -1 : 1));
  return ranked.slice(0, limit).map(({ obstacle }) => obstacle);
}

/** How many objects are ready, and of how many. */
export function readiness(counts: Counts): { ready: number; total: number } {
  const all = STANDINGS.reduce((sum, standing) => sum + counts[standing], 0);
  return { ready: counts.ready + counts.assumed, total: all - counts.pruned - counts.uncounted };
}

/** `41/45 ready (2 assumed), 1 failed, 3 in progress`. */
export function describeCounts(counts: Counts): string {
  const { ready, total } = readiness(counts);
  const assumed = counts.assumed > 0 ? ` (${counts.assumed} assumed)` : "";
  const obstacles = STANDINGS.filter((standing) => isObstacle(standing) && counts[standing] > 0);
  return [
    `${ready}/${total} ready${assumed}`,
    ...obstacles.map((standing) => `${counts[standing]} ${WORDS[standing]}`),
  ].join(", ");
}

/** Why an object is in the way. */
export function causeOf({ member, standing }: Obstacle, commit: string): string {
  const { item, observation } = member;
  const pruning = item.strategy === "Delete";
  if (standing === "rejected") return pruning ? "its delete failed" : "its apply failed";
  if (standing === "skipped") return "its apply was skipped";
  if (standing === "pending") {
    if (pruning) return "not pruned yet";
    const token = observation?.token;
    return token && commit && token !== commit ? `still at commit ${token.slice(0, 7)}` : "not applied yet";
  }
  if (standing === "failed" && pruning) return "was pruned, and has come back";
  return (observation && explanationOf(observation)) || (observation?.judgement.status ?? "not read yet");
}

/** A note as a message holds it. */
export function noteText(note: string): string {
  return truncate(oneLine(note), NOTE_LIMIT);
}

export interface MessageParts {
  /** Undefined if the objects have no bearing. */
  readonly counts: Counts | undefined;
  readonly notes: readonly string[];
  readonly worst: readonly Obstacle[];
  readonly commit: string;
  readonly trailer: string;
}

/** Counts, then notes, then as many of the worst objects as fit. */
export function composeMessage({ counts, notes, worst, commit, trailer }: MessageParts): string {
  const room = MESSAGE_LIMIT - trailer.length;
  const head = [counts && describeCounts(counts), ...notes.map(noteText)];
  let text = truncate(head.filter(Boolean).join("; "), room);
  for (const obstacle of worst) {
    const line = oneLine(`${describeReference(obstacle.member.item)}: ${causeOf(obstacle, commit)}`);
    const longer = `${text}. ${truncate(line, OBJECT_LIMIT)}`;
    if (longer.length > room) break;
    text = longer;
  }
  return text + trailer;
}
