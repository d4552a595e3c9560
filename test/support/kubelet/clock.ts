/** Timers that run `scale` times as long as they are asked to, and all stop together. */
export class Clock {
  readonly #timers = new Set<NodeJS.Timeout>();
  #stopped = false;

  constructor(readonly scale: number) {}

  /** Gives a function that cancels the timer. */
  after(milliseconds: number, action: () => void): () => void {
    if (this.#stopped || milliseconds === Infinity) return () => {};
    const cancel = () => (clearTimeout(timer), void this.#timers.delete(timer));
    const timer = setTimeout(() => (cancel(), action()), milliseconds * this.scale);
    this.#timers.add(timer);
    return cancel;
  }

  /** Never resolves if the clock is stopped first. */
  sleep(milliseconds: number): Promise<void> {
    return new Promise((resolve) => this.after(milliseconds, resolve));
  }

  /** The time since an epoch time, with the scale taken out. */
  since(time: number): number {
    return (Date.now() - time) / this.scale;
  }

  /** The scaled duration as Go prints it, such as `1m20s`. */
  format(milliseconds: number): string {
    const scaled = Math.round(milliseconds * this.scale);
    if (scaled < 1000) return `${scaled}ms`;
    const minutes = Math.floor(scaled / 60_000);
    return `${minutes ? `${minutes}m` : ""}${(scaled % 60_000) / 1000}s`;
  }

  stop() {
    this.#stopped = true;
    for (const timer of this.#timers) clearTimeout(timer);
  }
}

/** Kubernetes' timestamps have whole seconds. */
export const timestamp = (time = Date.now()) => new Date(time).toISOString().replace(/\.\d+/, "");
