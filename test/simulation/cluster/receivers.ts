// A git host, a chat and a webhook, which keep what they take and fail when they are told to.
import { parseNotifyFile } from "../../../src/cli/notify/parse.ts";
import type { HttpReply, HttpRequest, Network } from "../../../src/notify/delivery/network.ts";
import type { ReceiverFault, ReceiverName } from "../history.ts";
import { serverNow } from "../virtual-time.ts";
import type { Json } from "./kinds.ts";

const FILE = `
cluster: test
destinations:
  - { name: marks, type: github, url: "https://marks.test", tokenFile: token, repositories: ["https://git.example/"] }
  - { name: chat, type: slack, urlFile: url }
  - { name: audit, type: webhook, url: "https://audit.test", secretFile: key }
`;
export const CONFIG = parseNotifyFile({ name: "notify.yaml", text: FILE }, "/").config;

const LATENCY = 80;
const RETRY_AFTER = 30;

export interface Arrival {
  readonly at: number;
  readonly url: string;
  readonly body: Json;
  /** Whether, since the receiver's last arrival, a reply was lost or the sender died. Only then may it be a repeat. */
  readonly mayRepeat: boolean;
}

export class Receivers implements Network {
  readonly arrivals: Record<ReceiverName, Arrival[]> = { marks: [], chat: [], audit: [] };
  /** The requests that came before a Retry-After had run out. */
  tooEarly = 0;
  readonly met = new Set<ReceiverFault>();
  readonly #faults = new Map<ReceiverName, { how: ReceiverFault; until: number }>();
  readonly #inDoubt = new Set<ReceiverName>();
  readonly #closedUntil = new Map<ReceiverName, number>();
  readonly #kill: () => void;

  constructor(kill: () => void) {
    this.#kill = kill;
  }

  fail(fault: { name: ReceiverName; how: ReceiverFault; for: number }) {
    this.#faults.set(fault.name, { how: fault.how, until: serverNow() + fault.for });
  }

  senderDied() {
    for (const name of Object.keys(this.arrivals)) this.#inDoubt.add(name as ReceiverName);
    this.#closedUntil.clear();
  }

  /** Lets the faults run out, and then gives the record up to an hour to have nothing left to send. */
  async recover(pass: (time: number) => Promise<void>, record: () => Json) {
    for (const [name, { how }] of this.#faults) if (how === "kill") this.#faults.delete(name);
    await pass(Math.max(0, ...[...this.#faults.values()].map(({ until }) => until - serverNow())));
    const isBusy = () => /"state":"(held|waiting)"/.test(JSON.stringify(record()?.notifications) ?? "");
    for (let minutes = 0; minutes < 60 && isBusy(); minutes++) await pass(60_000);
  }

  async readSecret({ holds }: { holds: string }) {
    return holds === "url" ? "https://chat.test" : "whsec_c2VjcmV0";
  }

  async request({ url, body }: HttpRequest, _: unknown, signal: AbortSignal): Promise<HttpReply> {
    const name = new URL(url).hostname.replace(".test", "") as ReceiverName;
    const travel = () => new Promise((resolve) => setTimeout(resolve, LATENCY));
    const never = new Promise<never>(() => {});
    await travel();
    signal.throwIfAborted();
    if (serverNow() < (this.#closedUntil.get(name) ?? 0)) this.tooEarly++;
    const fault = this.#faults.get(name);
    const how = fault && serverNow() < fault.until ? fault.how : undefined;
    if (how) this.met.add(how);
    if (how === "down") throw new Error("connect ECONNREFUSED");
    if (how === "hang") return never;
    if (how === "error") return { status: 503, headers: {}, body: "" };
    if (how === "rate limit") {
      this.#closedUntil.set(name, serverNow() + RETRY_AFTER * 1000);
      return { status: 429, headers: { "retry-after": String(RETRY_AFTER) }, body: "" };
    }

    this.arrivals[name].push({ at: serverNow(), url, body: JSON.parse(body!), mayRepeat: this.#inDoubt.delete(name) });
    if (how) this.#inDoubt.add(name);
    if (how === "kill") {
      this.#faults.delete(name);
      this.#kill();
    }
    if (how) return never;
    await travel();
    return { status: 201, headers: {}, body: "" };
  }
}
