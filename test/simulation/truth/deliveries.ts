// Compares what the receivers got with the conditions that were published. It shares no code with the product.
import { stepsOf } from "../../support/rollouts.ts";
import type { Json } from "../cluster/kinds.ts";
import type { Outcome } from "../simulate.ts";

const FAILURES = ["Failed", "Blocked", "TimedOut"];
const isEnding = (reason: string) => reason === "Succeeded" || FAILURES.includes(reason);

/** Those that a controller published once the sync had a record. What it first found is the first install. */
function stepsToTell({ published, records }: Outcome) {
  const steps = stepsOf(published);
  const [first] = records[0].rollouts.slice(-1);
  if (!first) return steps;
  const start = steps.findIndex(
    ({ commit, reason }) => commit === first.commit && reason === first.transitions[0].reason,
  );
  const isTold = records[0].notifications?.notices[0]?.time === first.transitions[0].time;
  return steps.slice(start + (isTold ? 0 : 1));
}

/** Each change of reason comes in order and under one id, and comes again only after a lost reply or a death. */
export function wrongEvents(outcome: Outcome): string[] {
  const events: Json[] = [];
  for (const { body, mayRepeat } of outcome.receivers.arrivals.audit) {
    const isRepeat = events.some(({ id }) => id === body.id);
    if (isRepeat && JSON.stringify(events.at(-1)) !== JSON.stringify(body))
      return [`${body.id} came again, out of order`];
    if (isRepeat && !mayRepeat) return [`${body.id} came again for no reason`];
    if (!isRepeat) events.push(body);
  }
  const got = events.map(({ time, data }) => `${data.commit ?? ""} ${data.reason} at ${time}`);
  const due = stepsToTell(outcome).map(({ commit, reason, time }) => `${commit} ${reason} at ${time}`);
  const index = [...due, undefined].findIndex((step, at) => step !== got[at]);
  return index < 0 ? [] : [`event ${index} is ${got[index]}, and not ${due[index]}`];
}

/** No mark is false, and each commit is left with its last ending, or as superseded. */
export function wrongMarks(outcome: Outcome): string[] {
  const all = stepsOf(outcome.published).filter(({ commit }) => commit !== "");
  const marks = outcome.receivers.arrivals.marks.map(({ url, body, at }) => ({
    ...body,
    at,
    commit: url.split("/").at(-1),
  }));
  const faults = marks.flatMap(({ commit, state, at }) => {
    const reasons = all.filter((step) => step.commit === commit).map(({ reason }) => reason);
    if (state === "success" && !reasons.includes("Succeeded"))
      return `${commit} was green at ${at}, and never succeeded`;
    return state === "failure" && !reasons.some((each) => FAILURES.includes(each)) ? `${commit} never failed` : [];
  });

  const due = new Map<string, string>();
  let last: string | undefined;
  for (const { commit, reason } of stepsToTell(outcome).filter((step) => step.commit !== "")) {
    if (last && commit !== last && due.get(last) === "pending") due.set(last, "error");
    if (isEnding(reason)) due.set(commit, reason === "Succeeded" ? "success" : "failure");
    else if (commit !== last) due.set(commit, "pending");
    last = commit;
  }
  for (const [commit, state] of due) {
    const own = marks.filter((mark) => mark.commit === commit);
    // A commit that has flapped stays red if its last recovery did not last.
    const stayedRed = own.length >= 5 && own.at(-1).state === "failure" && commit !== last;
    if (own.at(-1)?.state !== state && !stayedRed) faults.push(`${commit} is left ${own.at(-1)?.state}, not ${state}`);
  }
  return faults;
}

/** The chat hears of each time that the sync broke, hears of no recovery without a failure, and ends up with the truth. */
export function wrongChat(outcome: Outcome): string[] {
  const heard: string[] = [];
  for (const { body, mayRepeat } of outcome.receivers.arrivals.chat) {
    const texts = body.blocks.map((block: Json) => block.text?.text ?? "").join("\n");
    const lines = /^\d/.test(body.text)
      ? texts.split("\n").filter((line: string) => /^\w+: /.test(line))
      : [`${body.text} ${texts}`];
    // A digest that is repeated may have grown.
    for (const line of lines) if (!mayRepeat || heard.at(-1) !== line) heard.push(line);
  }
  const words = heard.map((line) => line.split(":")[0]!);
  const steps = stepsToTell(outcome);
  const endings = steps.filter(({ reason }) => isEnding(reason));
  const faults = endings.flatMap(({ commit, reason }, index) => {
    const broke = reason === "Failed" && endings[index - 1]?.reason === "Succeeded";
    const isFirstTime = !endings.slice(0, index).some((step) => step.commit === commit && step.reason === "Failed");
    const hasFlapped =
      heard.length >= 5 && outcome.records.some((record) => /did not last/.test(JSON.stringify(record.notifications)));
    const wasHeard = heard.some((line) => line.startsWith("Failed") && line.includes(commit.slice(0, 7)));
    return broke && isFirstTime && !wasHeard && !hasFlapped ? `the failure of ${commit} was not heard` : [];
  });
  const isFailing =
    FAILURES.includes(steps.at(-1)?.reason ?? "") && endings.some(({ reason }) => reason === "Succeeded");
  if (isFailing && !FAILURES.includes(words.at(-1)!))
    faults.push(`it is failing, and the chat last heard ${words.at(-1)}`);
  if (steps.at(-1)?.reason === "Succeeded" && FAILURES.includes(words.at(-1)!)) faults.push("no recovery was heard");
  return faults;
}
