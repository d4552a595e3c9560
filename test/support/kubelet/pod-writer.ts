// Sends one Pod's status and Events, in the order in which they were made.
import { ApiError, type Api, type KubeObject } from "../api.ts";
import { timestamp, type Clock } from "./clock.ts";

/** client-go's recorder sends 25 Events of one type for an object, and then one in five minutes. */
const EVENT_BURST = 25;
const EVENT_REFILL = 300_000;

export class PodWriter {
  readonly #api: Api;
  readonly #pod: KubeObject;
  readonly #clock: Clock;
  readonly #path: string;
  readonly #created = Date.now();
  readonly #events = new Map<string, KubeObject>();
  readonly #eventsSent = { Normal: 0, Warning: 0 };
  #status = "";
  #queue: Promise<unknown> = Promise.resolve();
  #stopped = false;

  constructor(api: Api, pod: KubeObject, clock: Clock) {
    this.#api = api;
    this.#pod = pod;
    this.#clock = clock;
    this.#path = `/api/v1/namespaces/${pod.metadata.namespace}/pods/${pod.metadata.name}`;
  }

  bind(node: string) {
    const { name, uid } = this.#pod.metadata;
    const binding = { metadata: { name, uid }, target: { kind: "Node", name: node } };
    this.#send(() => this.#api.request("POST", `${this.#path}/binding`, binding));
  }

  /** A strategic merge patch, so other writers' conditions stay. An unchanged status is not sent. */
  status(status: object) {
    const json = JSON.stringify(status);
    if (json === this.#status) return;
    this.#status = json;
    // The UID keeps this off a StatefulSet's next Pod, which has the same name.
    const patch = { metadata: { uid: this.#pod.metadata.uid }, status: JSON.parse(json) };
    const headers = { "content-type": "application/strategic-merge-patch+json" };
    this.#send(() => this.#api.request("PATCH", `${this.#path}/status?fieldManager=kubelet`, patch, headers));
  }

  /** A repeated Event raises the count of the first. */
  event(type: "Normal" | "Warning", reason: string, message: string, fieldPath?: string, component = "kubelet") {
    const { namespace, name, uid } = this.#pod.metadata;
    const key = `${reason} ${fieldPath} ${message}`;
    const event = this.#events.get(key) ?? {
      apiVersion: "v1",
      kind: "Event",
      metadata: { namespace, name: `${name}.${uid.slice(0, 8)}${this.#events.size}` },
      involvedObject: { apiVersion: "v1", kind: "Pod", namespace, name, uid, fieldPath },
      ...{ type, reason, message, source: { component }, firstTimestamp: timestamp(), count: 0 },
    };
    const repeated = { ...event, count: event.count + 1, lastTimestamp: timestamp() };
    this.#events.set(key, repeated);
    if (this.#eventsSent[type] >= EVENT_BURST + Math.floor(this.#clock.since(this.#created) / EVENT_REFILL)) return;
    this.#eventsSent[type]++;
    this.#send(() => this.#api.apply(repeated, { manager: component }));
  }

  /** The kubelet's own delete, which ends a graceful one. */
  delete() {
    const options = { gracePeriodSeconds: 0, preconditions: { uid: this.#pod.metadata.uid } };
    this.#send(() => this.#api.request("DELETE", this.#path, options));
  }

  stop() {
    this.#stopped = true;
  }

  #send(request: () => Promise<unknown>) {
    this.#queue = this.#queue.then(async () => {
      while (!this.#stopped) {
        try {
          return await request();
        } catch (error) {
          const code = error instanceof ApiError ? error.code : 500;
          // The Pod or its namespace is gone, or another Pod has its name.
          if ([403, 404, 409].includes(code) || /metadata\.uid/.test(String(error))) return;
          if (code < 500 && code !== 429) throw error;
          await new Promise((resolve) => setTimeout(resolve, 200));
        }
      }
    });
  }
}
