// An outcome in words, for the terminal, the log and the job summary alike. Nothing here is safe to print yet.
import { describeReference } from "../../inventory/reference.ts";
import type { Named } from "../../kube/mirror.ts";
import { formatDuration } from "../../util/duration.ts";
import { kindIn } from "../follow/survey.ts";
import { EXIT } from "../report/exit-codes.ts";
import { problemsOf, shortCommit, titleOf } from "../report/finding.ts";
import { splitMessage } from "../report/published.ts";
import { stateOf } from "../report/sync-state.ts";
import { describeStale, remarkOn } from "../report/wording.ts";
import type { Outcome } from "./vigil.ts";

export interface Account {
  /** The verdict's reason, if it bears on the awaited commit, and otherwise `Waiting`. */
  readonly word: string;
  /** The sync, and the commit that it is at if that counts. */
  readonly subject: string;
  readonly remarks: readonly string[];
  /** What is in the way, worst first. */
  readonly objects: readonly { readonly name: string; readonly cause: string }[];
}

export function accountOf(outcome: Outcome, target: Named): Account {
  const { finding, relevant, kinship, awaited = "" } = outcome;
  const title = finding ? titleOf(finding) : `${kindIn(target.namespace)} ${target.namespace}/${target.name}`;
  const behind = finding?.origin === "published" && !finding.current;
  const verdict = relevant && !behind ? finding?.verdict : undefined;
  const rows = verdict && finding && verdict.reason !== "Succeeded" ? finding.objects() : [];
  const at = finding?.commit && (kinship === "same" || kinship === "later") ? ` at ${shortCommit(finding.commit)}` : "";
  if (outcome.error) return { word: "Error", subject: title, remarks: [outcome.error], objects: [] };
  const remarks = [
    outcome.absence,
    whereabouts(outcome),
    verdict && splitMessage(verdict.summary, rows).headline,
    relevant && behind && "the published condition has not caught up yet",
    relevant && finding?.overdue && finding.stale && describeStale(finding.stale, finding),
    outcome.problem,
  ];
  return {
    word: outcome.code === EXIT.overtaken ? "Overtaken" : (verdict?.reason ?? "Waiting"),
    subject: `${title}${at}${kinship === "later" ? `, which includes ${shortCommit(awaited)}` : ""}`,
    remarks: remarks.flatMap((remark) => remark || []),
    objects: problemsOf(rows).map((row) => ({
      name: describeReference(row),

      cause: remarkOn({ ...row, message: row.message || row.status }),
    })),
  };
}

/** The account of a wait that is over. */
export function finalAccountOf(outcome: Outcome, target: Named): Account & { readonly circumstances: string } {
  const { code, finding, elapsed } = outcome;
  const account = accountOf(outcome, target);
  const live = finding?.origin === "live" && outcome.relevant ? ", judged live" : "";
  const circumstances = `after ${formatDuration(elapsed)}${live}`;
  if (code !== EXIT.undecided) return { ...account, circumstances };
  const still = account.word !== "Waiting" ? [`still ${account.word}`] : [];
  return { ...account, word: "No answer", circumstances, remarks: [...still, ...account.remarks] };
}

/** Where the sync is, if that is not at the awaited commit. */
function whereabouts({ finding, awaited, kinship, code }: Outcome): string | undefined {
  if (!finding || awaited === undefined || kinship === "same" || kinship === "later") return undefined;
  const [wanted, present] = [shortCommit(awaited), shortCommit(finding.commit)];
  const subject = finding.sync ? "the sync" : "the group";
  if (!present) return `${subject} has no commit, and ${wanted} is awaited`;
  const unknown = kinship === "unknown" ? `; the checkout lacks ${present}, and could not fetch it from origin` : "";
  if (code === EXIT.overtaken) return `${subject} moved on from ${wanted} to ${present}${unknown}`;
  const state = finding.sync ? ` (${stateOf(finding.sync, finding.commit).state})` : "";
  return `${subject} is at ${present}${state}, and ${wanted} is awaited${unknown}`;
}
