import { setMaxListeners } from "node:events";

/** Calls `listener` when the signal aborts, unless the function that is returned has been called by then. */
export function onAbort(signal: AbortSignal | undefined, listener: () => void): () => void {
  // Much work may share one signal, for which Node would print a MaxListenersExceededWarning.
  if (signal) setMaxListeners(Infinity, signal);
  signal?.addEventListener("abort", listener);
  return () => signal?.removeEventListener("abort", listener);
}
