// Requests to the command that serves this page.
import { useEffect, useState } from "preact/hooks";
import { queryOf } from "./route.ts";

const token = new URLSearchParams(location.search).get("token") ?? "";

export function urlOf(path: string, fields: object = {}): string {
  return `/internal/${path}?${queryOf({ ...fields, token })}`;
}

export interface Answer<T> {
  readonly value?: T;
  readonly error?: string;
}

/** Reads JSON, and reads it again when `version` changes. Until then, the last answer for the same URL stands. */
export function useAnswer<T>(url: string, version: unknown): Answer<T> {
  const [answer, setAnswer] = useState<Answer<T> & { readonly url: string }>();
  const [asked, setAsked] = useState({ url, version, waiting: true });
  // A slow answer is awaited, and not replaced by a new request again and again.
  if (url !== asked.url || (version !== asked.version && !asked.waiting)) setAsked({ url, version, waiting: true });

  useEffect(() => {
    const abort = new AbortController();
    void read<T>(asked.url, abort.signal).then((result) => {
      if (abort.signal.aborted) return;
      setAnswer({ url: asked.url, ...result });
      setAsked({ ...asked, waiting: false });
    });
    return () => abort.abort();
  }, [asked.url, asked.version]);
  return answer?.url === url ? answer : {};
}

async function read<T>(url: string, signal: AbortSignal): Promise<Answer<T>> {
  try {
    const response = await fetch(url, { signal });
    return response.ok ? { value: (await response.json()) as T } : { error: await response.text() };
  } catch {
    return { error: "The stabilizer ui command does not answer." };
  }
}
