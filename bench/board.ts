// What is published on every sync or group of one kind, and when it arrived, by the benchmark's own watch.
import { createInterface } from "node:readline";
import { conditionOf, Signal, type Api, type KubeObject, type Ref } from "../test/support/index.ts";

const PATIENCE = 900_000;

export type State = "healthy" | "rolling" | "other";

const keyOf = ({ metadata }: Ref): string => `${metadata.namespace}/${metadata.name}`;

function stateOf(object: KubeObject): State {
  if (object.kind !== "ResourceGroup") {
    const reason = conditionOf(object)?.reason;
    return reason === "Succeeded" ? "healthy" : reason === "InProgress" ? "rolling" : "other";
  }
  const entries: { status: string }[] = object.status?.resourceStatuses ?? [];
  if (entries.some(({ status }) => status === "InProgress")) return "rolling";
  return entries.length > 0 && entries.every(({ status }) => status === "Current") ? "healthy" : "other";
}

export class Board {
  readonly #states = new Map<string, { state: State; at: number }>();
  readonly #changed = new Signal();
  readonly #abort = new AbortController();
  #healthy = 0;
  #ended = false;

  /** Follows the kind of `sample` from now on. What stands already is not read. */
  static async follow(api: Api, sample: Ref): Promise<Board> {
    const board = new Board();
    const path = await api.collection({ ...sample, metadata: {} });
    const { metadata } = await api.request("GET", `${path}?limit=1`);
    const watch = `${path}?watch=true&resourceVersion=${metadata.resourceVersion}`;
    const input = await api.open("GET", watch, undefined, {}, board.#abort.signal);
    const end = (): void => {
      board.#ended = true;
      board.#changed.notify();
    };
    createInterface({ input })
      .on("line", (line) => board.#take(performance.now(), JSON.parse(line).object))
      .on("error", end)
      .on("close", end);
    return board;
  }

  /** When the object's status took on this state, by `performance.now()`. */
  async reached(ref: Ref, state: State): Promise<number> {
    await this.#until(`${ref.kind} ${keyOf(ref)} to be ${state}`, () => this.#states.get(keyOf(ref))?.state === state);
    return this.#states.get(keyOf(ref))!.at;
  }

  /** When the last of them became healthy. */
  async allHealthy(count: number): Promise<number> {
    await this.#until(`${count} healthy statuses`, () => this.#healthy === count);
    return Math.max(...[...this.#states.values()].map(({ at }) => at));
  }

  stop(): void {
    this.#abort.abort();
  }

  #until(what: string, check: () => boolean): Promise<unknown> {
    const checkAlive = (): boolean => {
      if (this.#ended) throw new Error(`The benchmark's watch ended while it waited for ${what}.`);
      return check();
    };
    return this.#changed.until(checkAlive, () => what, PATIENCE);
  }

  #take(at: number, object: KubeObject): void {
    const [before, state] = [this.#states.get(keyOf(object))?.state, stateOf(object)];
    if (state === before) return;
    this.#healthy += Number(state === "healthy") - Number(before === "healthy");
    this.#states.set(keyOf(object), { state, at });
    this.#changed.notify();
  }
}
