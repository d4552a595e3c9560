// Notification files, notices and a record that plans them, for the tests of src/notify.
import { createHash } from "node:crypto";
import { parseNotifyFile } from "../../src/cli/notify/parse.ts";
import { fold } from "../../src/history/fold.ts";
import { EMPTY_HISTORY, type History, type Rollout } from "../../src/history/record.ts";
import { parseOutbox, type Notice, type Outbox } from "../../src/notify/outbox.ts";
import { plan } from "../../src/notify/plan/plan.ts";
import { NOW } from "./fixtures.ts";
import { OWNER, problem } from "./history.ts";

export const REPOSITORY = "https://git.example/acme/shop";
export const MARKS = {
  name: "marks",
  type: "github",
  url: "https://api.test",
  tokenFile: "t",
  repositories: ["https://git.example/acme"],
};
export const CHAT = { name: "chat", type: "slack", urlFile: "u" };
export const AUDIT = { name: "audit", type: "webhook", url: "https://audit.test", secretFile: "s" };

export const configOf = (...destinations: object[]) =>
  parseNotifyFile({ name: "notify.yaml", text: JSON.stringify({ cluster: "prod", destinations }) }, "/").config;

/** A full hash that starts with the label, if that is one hexadecimal digit. */
export const hash = (label: string) => (label + createHash("sha1").update(label).digest("hex")).slice(0, 40);
export const second = (n: number) => new Date(NOW + n * 1000).toISOString().replace(".000", "");

export function notification(name: string, fields: Partial<Notice> = {}) {
  const delivery = { destination: "", state: "waiting" };
  const defaults = {
    id: name,
    rollout: 1,
    time: second(0),
    commit: hash("a"),
    reason: "Failed",
    repository: REPOSITORY,
  };
  const notice = { ...defaults, problems: [problem("web")], deliveries: [delivery], ...fields };
  return { sync: { ...OWNER, name }, notice, delivery };
}

/** One sync's record. A condition is `a Failed web db`, with `-` for no commit, and comes a second after the last. */
export class PlannedRecord {
  history: History = EMPTY_HISTORY;
  destinations;
  #now = 0;
  #version = 0;

  constructor(...destinations: object[]) {
    this.destinations = configOf(...destinations).destinations;
  }

  get outbox(): Outbox {
    return parseOutbox(this.history.notifications);
  }

  /** `a Failed` for each delivery in this state, oldest first. */
  outline(state = "waiting"): string[] {
    return this.outbox.notices.flatMap(({ commit, reason, deliveries }) =>
      deliveries.flatMap((each) =>
        each.state === state ? `${commit[0] ?? "-"} ${each.recovery ? "Recovered" : reason}` : [],
      ),
    );
  }

  /** A number lets that many seconds pass. */
  play(...events: (string | number | [string, object])[]): this {
    for (const event of events) {
      this.#now += typeof event === "number" ? event : 1;
      if (typeof event === "number") this.write({ knownUntil: NOW + this.#now * 1000 });
      else this.#observe(...((typeof event === "string" ? [event, {}] : event) as [string, object]));
    }
    return this;
  }

  write(input: object = {}, history = this.history) {
    const sync = { ...OWNER, labels: {}, stabilizing: undefined };
    const defaults = { sync, destinations: this.destinations, steps: [], receipts: [], knownUntil: -Infinity };
    this.history = plan(history, { ...defaults, now: NOW + this.#now * 1000, ...input });
  }

  #observe(text: string, fields: object) {
    const [label, reason, ...objects] = text.split(" ") as [string, string];
    const observation = {
      ...{ resourceVersion: String(++this.#version), time: second(this.#now), generation: 1, first: true },
      ...{ commit: label === "-" ? "" : hash(label), reason, message: "so", repository: REPOSITORY },
      problems: (reason === "Blocked" ? ["repo-sync"] : objects).map((name) => problem(name)),
      ...fields,
    };
    const step = { before: this.history, observation, after: fold(this.history, observation) };
    this.write({ steps: [step] }, step.after);
  }
}

/** It has every field of the format. */
export function fullOutbox({ problems, changes }: Rollout) {
  const about = { rollout: 1, time: second(0), commit: "a", reason: "Failed", repository: REPOSITORY };
  const details = { previousReason: "InProgress", message: "so", problems, omittedProblems: 1, changes, lastGood: "b" };
  const delivery = { destination: "chat", state: "waiting", time: second(1), detail: "no answer", recovery: true };
  return {
    notices: [{ id: "1", ...about, ...details, deliveries: [delivery] }],
    destinations: [{ name: "chat", coalesced: 1, dropped: 2, told: { ...about, count: 1, failing: ["x"] } }],
  } satisfies Outbox;
}
