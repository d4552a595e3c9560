// Requests that namespaces take turns at, for each API server. A turn ends after a second even if its request has not,
// so a kind whose requests hang holds up no other.
import { FairQueue } from "../util/fair-queue.ts";
import { ResettableTimer } from "../util/timers.ts";
import { monotonicNow } from "../util/clock.ts";
import type { Api } from "./api.ts";

/** Ends a turn before its time. */
export type PassTurn = () => void;

const LONGEST_TURN = 1000;

const queues = new WeakMap<Api, { readonly reads: FairQueue; readonly retries: FairQueue }>();

function queuesOf(api: Api): { readonly reads: FairQueue; readonly retries: FairQueue } {
  const found = queues.get(api) ?? {
    reads: new FairQueue({ concurrency: 32, share: 16 }),
    retries: new FairQueue({ concurrency: 1 }),
  };
  queues.set(api, found);
  return found;
}

/** Makes a direct read when it is the namespace's turn. */
export async function readInTurn(
  api: Api,
  namespace: string,
  signal: AbortSignal,
  read: () => Promise<void>,
): Promise<void> {
  const pass = await takeTurn(queuesOf(api).reads, namespace, signal);
  await read().finally(pass);
}

/**
 * Waits for the turn to retry a watch that keeps failing. Only a retry that works passes its turn on. So those that
 * fail come once a second in all, and once the fault is gone the rest follow each other at once.
 */
export function retryTurn(api: Api, namespace: string, signal: AbortSignal): Promise<PassTurn> {
  return takeTurn(queuesOf(api).retries, namespace, signal);
}

function takeTurn(queue: FairQueue, namespace: string, signal: AbortSignal): Promise<PassTurn> {
  return new Promise((begin) => {
    const turn = (): Promise<void> =>
      new Promise((end) => {
        const pass = (): void => {
          timer.cancel();
          end();
        };
        const timer = new ResettableTimer(pass);
        timer.set(monotonicNow() + LONGEST_TURN);
        begin(pass);
        if (signal.aborted) pass();
      });
    void queue.add(namespace, turn);
  });
}
