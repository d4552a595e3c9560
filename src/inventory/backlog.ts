import { getOrCreate } from "../util/collections.ts";
import { TimeSlices } from "../util/time-slices.ts";

/** About 20 ms of work, counted in the entries of inventories. */
export const WORK_PER_TURN = 5000;

/**
 * Runs each task at once, until this turn of the event loop has done its share of work. Further tasks wait for later
 * turns, in which the namespaces take turns. A task that is added again while it waits runs only once.
 */
export class Backlog<Task> {
  readonly #run: (task: Task) => number;
  readonly #waiting = new Map<string, Set<Task>>();
  readonly #slices = new TimeSlices();
  #spent = 0;
  #draining: Promise<void> | undefined;

  /** `run` gives the amount of work that the task took. */
  constructor(run: (task: Task) => number) {
    this.#run = run;
  }

  get empty(): boolean {
    return this.#waiting.size === 0;
  }

  add(namespace: string, task: Task): void {
    this.#draining ??= this.#drain();
    if (this.#spent < WORK_PER_TURN && !this.#waiting.has(namespace)) this.#spend(task);
    else getOrCreate(this.#waiting, namespace, () => new Set<Task>()).add(task);
  }

  /** For a task that has done one turn's work and has more to do. */
  continueLater(namespace: string, task: Task): void {
    getOrCreate(this.#waiting, namespace, () => new Set<Task>()).add(task);
    this.#draining ??= this.#drain();
  }

  isWaiting(namespace: string, task: Task): boolean {
    return this.#waiting.get(namespace)?.has(task) === true;
  }

  /** Runs a task now if it is waiting, and gives the amount of work that it took. */
  finish(namespace: string, task: Task): number {
    return this.#take(namespace, task) ? this.#run(task) : 0;
  }

  /** Resolves once no task is waiting. */
  async drained(): Promise<void> {
    if (!this.empty) await this.#draining;
  }

  #spend(task: Task): void {
    this.#slices.start();
    // The task may add others, so the total is read after it has run.
    const work = this.#run(task);
    this.#spent += work;
  }

  #take(namespace: string, task: Task): boolean {
    const tasks = this.#waiting.get(namespace);
    if (!tasks?.delete(task)) return false;
    if (tasks.size === 0) this.#waiting.delete(namespace);
    return true;
  }

  async #drain(): Promise<void> {
    do {
      await new Promise((resolve) => setImmediate(resolve));
      this.#spent = 0;
      // A namespace that moves to the end of the Map comes up again in this same loop.
      for (const [namespace, tasks] of this.#waiting) {
        if (this.#spent >= WORK_PER_TURN || this.#slices.spent()) break;
        const [task] = tasks as Iterable<Task> as [Task];
        this.#waiting.delete(namespace);
        this.#waiting.set(namespace, tasks);
        this.#take(namespace, task);
        this.#spend(task);
      }
      // What arrives before the next round gets a share of its own, so that a busy namespace delays no other's events.
      this.#spent = 0;
    } while (!this.empty);
    this.#draining = undefined;
  }
}
