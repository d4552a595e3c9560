import type { TrackedObject } from "../inventory/tracked-object.ts";
import { explanationOf } from "../inventory/status-watcher/object-status.ts";
import { describeReference, referenceKey } from "../configsync/reference.ts";
import { oneLine, truncate } from "../util/text.ts";
import { isObstacle, PHASES, type Counts, type ObjectPhase } from "./object-phase.ts";

export const MESSAGE_LIMIT = 1024;
const NAMED = 5;
const NOTE_LIMIT = 600;
const OBJECT_LIMIT = 400;

const WORDS: Readonly<Partial<Record<ObjectPhase, string>>> = {
  applyFailed: "not applied",
  skipped: "skipped",
  failed: "failed",
  missing: "missing",
  progressing: "in progress",
  unknown: "unknown",
  pending: "pending",
};

export interface Obstacle {
  readonly member: TrackedObject;
  readonly phase: ObjectPhase;
}

/** The worst few, in an order that does not depend on the order of events or of the inventory. */
export function worstOf(obstacles: readonly Obstacle[], limit = NAMED): Obstacle[] {
  const ranked = obstacles.map((obstacle) => ({
    obstacle,
    rank: String(PHASES.indexOf(obstacle.phase) + 10) + referenceKey(obstacle.member.item),
  }));
  ranked.sort((a, b) => (a.rank < b.rank ? -1 : 1));
  return ranked.slice(0, limit).map(({ obstacle }) => obstacle);
}

/** How many objects are ready, and of how many. */
export function readiness(counts: Counts): { ready: number; total: number } {
  const all = PHASES.reduce((sum, phase) => sum + counts[phase], 0);
  return { ready: counts.ready + counts.assumed, total: all - counts.pruned - counts.uncounted };
}

/** `41/45 ready (2 assumed), 1 failed, 3 in progress`. */
export function describeCounts(counts: Counts): string {
  const { ready, total } = readiness(counts);
  const assumed = counts.assumed > 0 ? ` (${counts.assumed} assumed)` : "";
  const obstacles = PHASES.filter((phase) => isObstacle(phase) && counts[phase] > 0);
  return [`${ready}/${total} ready${assumed}`, ...obstacles.map((phase) => `${counts[phase]} ${WORDS[phase]}`)].join(
    ", ",
  );
}

/** Why an object is in the way. */
export function causeOf({ member, phase }: Obstacle, commit: string): string {
  const { item, objectStatus } = member;
  const pruning = item.strategy === "Delete";
  if (phase === "applyFailed") return pruning ? "its delete failed" : "its apply failed";
  if (phase === "skipped") return "its apply was skipped";
  if (phase === "pending") {
    if (pruning) return "not pruned yet";
    const token = objectStatus?.token;
    return token && commit && token !== commit ? `still at commit ${token.slice(0, 7)}` : "not applied yet";
  }
  if (phase === "failed" && pruning) return "was pruned, and has come back";
  return (objectStatus && explanationOf(objectStatus)) || (objectStatus?.result.status ?? "not read yet");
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
