// A notification as a commit status, in terms that every git host has.
import { createHash } from "node:crypto";
import { describeReference } from "../../configsync/reference.ts";
import { isFailure, SUPERSEDED } from "../../history/record.ts";
import { describeProblem } from "../../history/wording.ts";
import { formatCause } from "../../stabilizing/message.ts";
import type { GitHostDestination } from "../destination.ts";
import type { Notice } from "../outbox.ts";
import { projectToMark } from "../project.ts";
import type { Attempt, Batch, Notification, Outcome } from "./receiver.ts";
import { inert } from "./text.ts";

export interface CommitStatus {
  /** `acme/shop`. It is under the destination's `repositories`, and is safe in a path. */
  readonly project: string;
  readonly commit: string;
  /** GitHub's words. `error` is for a commit that was superseded. */
  readonly state: "pending" | "success" | "failure" | "error";
  readonly context: string;
  readonly description: string;
}

/** GitHub's limits, which are the tightest. */
const LONGEST_CONTEXT = 255;
const LONGEST_DESCRIPTION = 140;

/** Makes a git host's `send`, which never gets a commit outside the destination's list. */
export function marking(
  destination: GitHostDestination,
  cluster: string,
  post: (status: CommitStatus, attempt: Attempt) => Promise<Outcome>,
): (batch: Batch, attempt: Attempt) => Promise<Outcome> {
  return async ([{ notice, sync }], attempt) => {
    const project = projectToMark(destination, notice);
    if (!project) return { result: "refused", answer: "the repository is not under the destination's repositories" };
    // GitHub refuses characters that take four bytes.
    const description = inert(describe(notice).replace(/[\u{10000}-\u{10ffff}]/gu, "\ufffd"), LONGEST_DESCRIPTION);
    const context = contextOf(cluster, sync);
    return post({ project, commit: notice.commit, state: stateOf(notice), context, description }, attempt);
  };
}

/** People name it in their branch rules, so it must never change. */
function contextOf(cluster: string, { namespace, name }: Notification["sync"]): string {
  const context = `stabilizer/${cluster}/${namespace}/${name}`;
  if (context.length <= LONGEST_CONTEXT) return context;
  const hash = createHash("sha256").update(context).digest("hex").slice(0, 8);
  return `${context.slice(0, LONGEST_CONTEXT - hash.length - 1)}-${hash}`;
}

function stateOf({ reason }: Notice): CommitStatus["state"] {
  if (reason === "Succeeded") return "success";
  if (reason === SUPERSEDED) return "error";
  return isFailure(reason) ? "failure" : "pending";
}

/** There is room for one object and its cause. */
function describe(notice: Notice): string {
  const { reason, message = "", problems: [worst] = [] } = notice;
  if (stateOf(notice) === "pending") return "Rolling out";
  if (reason === SUPERSEDED) return message;
  if (!isFailure(reason) || !worst) return `${reason}: ${message}`;
  if (worst.kind === "RootSync" || worst.kind === "RepoSync") return `${reason}: ${worst.message}`;
  const cause = worst.cause ? formatCause({ ...worst.cause, object: undefined }) : describeProblem(worst);
  return `${reason}: ${describeReference(worst)}: ${cause}`;
}
