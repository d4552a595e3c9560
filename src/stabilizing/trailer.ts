import { asTime, timestamp } from "../util/json.ts";

/**
 * What must survive a restart. Config Sync's CRDs have no field for it, and its writes drop any that is added, so it
 * goes at the end of the message: `[generation 3, same commit, since 2026-01-02T03:04:05Z, spec 1a2b3c4d, sidecar]`.
 */
export interface Trailer {
  readonly generation?: number;
  /** The rollout applies a commit again under a new spec, and has not finished. */
  readonly sameCommit?: boolean;
  /** When the deadline began to run. */
  readonly since?: number;
  /** The spec hash of the object that has been in progress the longest. */
  readonly spec?: string;
  /** Since when it has, if that is earlier than `since`. */
  readonly specSince?: number;
  /** Some object has inherited a failure, and its fresh chance has not run out. */
  readonly inherited?: boolean;
  /** A sidecar wrote the condition, so a standalone controller leaves it alone. */
  readonly sidecar?: boolean;
}

export function formatTrailer({ generation, sameCommit, since, spec, specSince, inherited, sidecar }: Trailer): string {
  const parts = [
    `generation ${generation ?? 0}`,
    sameCommit && "same commit",
    since !== undefined && `since ${timestamp(since)}`,
    spec && `spec ${spec}${specSince === undefined ? "" : ` since ${timestamp(specSince)}`}`,
    inherited && "inherited",
    sidecar && "sidecar",
  ];
  return ` [${parts.filter(Boolean).join(", ")}]`;
}

/** Parts that this version does not know are ignored, so that a later one can add some. */
export function splitTrailer(message: string): { summary: string; trailer: Trailer } {
  const start = message.lastIndexOf(" [generation ");
  if (start < 0 || !message.endsWith("]")) return { summary: message, trailer: {} };
  const parts = message.slice(start + 2, -1).split(", ");
  const words = (first: string): string[] => parts.find((part) => part.startsWith(`${first} `))?.split(" ") ?? [];
  const generation = Number(words("generation")[1]);
  const trailer = {
    generation: Number.isInteger(generation) ? generation : undefined,
    sameCommit: parts.includes("same commit"),
    since: asTime(words("since")[1]),
    spec: words("spec")[1],
    specSince: asTime(words("spec")[3]),
    inherited: parts.includes("inherited"),
    sidecar: parts.includes("sidecar"),
  };
  return { summary: message.slice(0, start), trailer };
}
