import { setTimeout as delay } from "node:timers/promises";
import type { IncomingMessage } from "node:http";
import type { KubeObject, Ref } from "./kube-object.ts";
import { Signal } from "./waiting.ts";
import { eventsOf } from "./watch-events.ts";

/** What a history needs of the client in api.ts. */
interface Api {
  collection(ref: Ref): Promise<string>;
  find(ref: Ref): Promise<KubeObject | undefined>;
  request(method: string, path: string): Promise<any>;
  open(method: string, path: string, body: unknown, headers: object, signal: AbortSignal): Promise<IncomingMessage>;
}

/** Every version of one object, or with no name of all of a kind, from a watch that resumes after an outage. */
export class History {
  readonly versions: KubeObject[] = [];
  /** When each version arrived, by `performance.now()`. */
  readonly times: number[] = [];
  /** Undefined while the object does not exist. */
  latest: KubeObject | undefined;
  readonly changed = new Signal();
  readonly #api: Api;
  readonly #ref: Ref;
  readonly #onStop: () => void;
  #abort = new AbortController();
  #stopped = false;
  #path = "";
  #version = "";

  private constructor(api: Api, ref: Ref, onStop: () => void) {
    this.#api = api;
    this.#ref = ref;
    this.#onStop = onStop;
  }

  static async start(api: Api, ref: Ref, onStop: () => void): Promise<History> {
    const history = new History(api, ref, onStop);
    const { name } = ref.metadata;
    history.#path = `${await api.collection(ref)}?fieldSelector=${name ? `metadata.name=${name}` : ""}`;
    await history.#list();
    void history.#follow();
    return history;
  }

  #record(object: KubeObject | undefined) {
    if (object && object.metadata.resourceVersion !== this.latest?.metadata.resourceVersion) {
      this.versions.push(object);
      this.times.push(performance.now());
    }
    this.latest = object;
    this.changed.notify();
  }

  async #list() {
    const { items, metadata } = await this.#api.request("GET", this.#path);
    this.#version = metadata.resourceVersion;
    this.#record(items[0] && { apiVersion: this.#ref.apiVersion, kind: this.#ref.kind, ...items[0] });
  }

  async #follow() {
    while (!this.#stopped) {
      this.#abort = new AbortController();
      // The server may be down on purpose. A wait that depends on it times out with the last state.
      await this.#watchOnce().catch(() => {});
      if (!this.#stopped) await delay(100);
    }
  }

  async #watchOnce() {
    const path = `${this.#path}&watch=true&resourceVersion=${this.#version}`;
    const response = await this.#api.open("GET", path, undefined, {}, this.#abort.signal);
    for await (const { type, object } of eventsOf(response)) {
      if (!object || type === "ERROR") return this.#list();
      this.#version = object.metadata.resourceVersion;
      this.#record(type === "DELETED" ? undefined : object);
    }
  }

  #describe(what: unknown): string {
    const { kind, metadata } = this.#ref;
    const state = this.latest ? JSON.stringify(this.latest.status ?? {}).slice(0, 3000) : "absent";
    return `${kind} ${metadata.namespace ?? ""}/${metadata.name}: ${what}. Its status: ${state}`;
  }

  /** Waits until the newest version satisfies `check`. */
  until(check: (object: KubeObject) => unknown, timeout?: number): Promise<KubeObject> {
    const matching = () => this.latest && !!check(this.latest) && this.latest;
    return this.changed.until(matching, () => this.#describe(check), timeout);
  }

  async untilGone(timeout?: number): Promise<void> {
    await this.changed.until(
      () => !this.latest,
      () => this.#describe("deletion"),
      timeout,
    );
  }

  /** Waits until the watch has delivered every write made so far. */
  async catchUp(): Promise<void> {
    const present = await this.#api.find(this.#ref);
    const version = Number(present?.metadata.resourceVersion);
    await (present ? this.until(({ metadata }) => Number(metadata.resourceVersion) >= version) : this.untilGone());
  }

  stop() {
    this.#stopped = true;
    this.#abort.abort();
    this.#onStop();
  }
}
