// `--outputs`: the result as `name=value` lines, for the later steps of a pipeline.
import { joinLines } from "../../terminal/terminal.ts";
import { hasSucceeded, judgedCommitOf, unsuccessfulOf, worstOutcomesFirst, type Outcome } from "../outcome.ts";
import { finalWordOf } from "../summary.ts";

/** A commit comes from the cluster, and is there to become an argument of git. So it cannot be an option, or two lines. */
const PLAIN = /^\w[\w.+/-]{0,255}$/;

export function renderOutputs(outcomes: readonly Outcome[]): string {
  const [worst] = worstOutcomesFirst(outcomes);
  const unsuccessful = unsuccessfulOf(outcomes);
  const values = {
    reason: worst ? finalWordOf(worst).replace("No answer", "NoAnswer") : "Error",
    commit: sharedValue(outcomes.map(judgedCommitOf)),
    // A sync that has just succeeded cannot say what the others should go back to.
    "last-good": sharedValue((unsuccessful.length > 0 ? unsuccessful : outcomes).map(lastGoodOf)),
  };
  return joinLines(Object.entries(values).map(([name, value]) => `${name}=${PLAIN.test(value) ? value : ""}`));
}

function lastGoodOf(outcome: Outcome): string | undefined {
  return hasSucceeded(outcome) && !outcome.fromRecord ? judgedCommitOf(outcome) : outcome.recap?.lastGood?.commit;
}

/** Empty unless all agree. */
function sharedValue(values: readonly (string | undefined)[]): string {
  return new Set(values).size === 1 ? (values[0] ?? "") : "";
}
