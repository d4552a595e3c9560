/** How long a watch may take to open. API Priority and Fairness may queue a request for 15 s before it answers 429. */
const OPENING_TIMEOUT = 20_000;

interface Limits {
  readonly timeout?: number;
  readonly streaming: boolean;
}

/** Aborts a request that takes too long. */
export class RequestTimeout {
  readonly #limits: Limits;
  readonly #abort: AbortController;
  #whole: NodeJS.Timeout | undefined;
  #opening: NodeJS.Timeout | undefined;

  constructor(limits: Limits, abort: AbortController) {
    this.#limits = limits;
    this.#abort = abort;
  }

  /** Does nothing if it is running already. */
  start(): void {
    if (this.#whole) return;
    this.#whole = this.#abortAfter(this.#limits.timeout ?? 60_000);
    // A proxy still answers pings when its backend is down, and a watch's own timeout is minutes long.
    if (this.#limits.streaming) this.#opening = this.#abortAfter(OPENING_TIMEOUT);
  }

  /** The server has accepted the request. */
  opened(): void {
    clearTimeout(this.#opening);
  }

  stop(): void {
    clearTimeout(this.#opening);
    clearTimeout(this.#whole);
    this.#whole = undefined;
  }

  #abortAfter(delay: number): NodeJS.Timeout {
    return setTimeout(() => this.#abort.abort(new Error(`no answer in ${delay / 1000}s`)), delay);
  }
}
