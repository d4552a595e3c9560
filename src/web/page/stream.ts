// Keeps a screen's data up to date from server-sent events, and knows when it no longer can.
import { useEffect, useState } from "preact/hooks";
import { HEARTBEAT, type Keyed, type Update, type View } from "../protocol.ts";
import { urlOf } from "./server.ts";

/** In any state but `live`, the view may be out of date. `refused` is a missing or wrong token. */
export type Connection = "connecting" | "live" | "lost" | "refused";

export interface Stream<Parts, Row extends Keyed> {
  readonly connection: Connection;
  /** Undefined until the first event. */
  readonly view?: View<Parts, Row>;
  /** When the last event came, by this machine's clock. */
  readonly heardAt?: Date;
}

/** A server that is silent for this long is lost. It may be suspended, or behind a tunnel that has gone. */
const LONGEST_SILENCE = 5 * HEARTBEAT;
const RETRY_DELAY = 1000;

/** When the URL changes, the last view stays until the new one has come. */
export function useStream<Parts, Row extends Keyed>(url: string): Stream<Parts, Row> {
  const [stream, setStream] = useState<Stream<Parts, Row>>({ connection: "connecting" });
  const visible = useVisible();
  useEffect(() => {
    const update = (change: Partial<Stream<Parts, Row>>): void => setStream((last) => ({ ...last, ...change }));
    // A browser opens only six connections to one server, so a tab that nobody sees gives its own up.
    if (!visible) return update({ connection: "connecting" });
    return subscribe<Parts, Row>(url, update);
  }, [url, visible]);
  return stream.connection === "live" ? stream : withTimePassed(stream);
}

/** Without this, what was "5s ago" when the server was lost would stay so. */
function withTimePassed<Parts, Row extends Keyed>(stream: Stream<Parts, Row>): Stream<Parts, Row> {
  const { view, heardAt } = stream;
  if (!view || !heardAt) return stream;
  const passed = new Date().getTime() - heardAt.getTime();
  const now = Object.entries(view.now).map(([context, time]) => [context, time + passed] as const);
  return { ...stream, view: { ...view, now: Object.fromEntries(now) } };
}

function useVisible(): boolean {
  const [visible, setVisible] = useState(!document.hidden);
  useEffect(() => {
    const changed = (): void => setVisible(!document.hidden);
    document.addEventListener("visibilitychange", changed);
    // It may have been shown since it was first drawn.
    changed();
    return () => document.removeEventListener("visibilitychange", changed);
  }, []);
  return visible;
}

/** Gives the function that ends it. */
function subscribe<Parts, Row extends Keyed>(
  url: string,
  update: (change: Partial<Stream<Parts, Row>>) => void,
): () => void {
  const ended = new AbortController();
  let source: EventSource | undefined;
  let timer: number | undefined;
  const after = (delay: number, action: () => void): void => {
    clearTimeout(timer);
    if (!ended.signal.aborted) timer = window.setTimeout(action, delay);
  };

  function connect(): void {
    const apply = applier<Parts, Row>();
    source = new EventSource(url);
    source.onerror = () => void failed();
    source.onmessage = ({ data }: MessageEvent<string>) => {
      const view = apply(JSON.parse(data));
      // It is drawn in a task of its own, and not at all if a later event is already waiting.
      after(0, () => {
        update({ connection: "live", view, heardAt: new Date() });
        after(LONGEST_SILENCE, () => void failed());
      });
    };
    after(LONGEST_SILENCE, () => void failed());
  }

  async function failed(): Promise<void> {
    source?.close();
    clearTimeout(timer);
    // An EventSource does not say why it failed.
    const signal = AbortSignal.any([ended.signal, AbortSignal.timeout(HEARTBEAT / 2)]);
    const response = await fetch(urlOf("ping"), { signal }).catch(() => undefined);
    if (ended.signal.aborted) return;
    update({ connection: response?.status === 401 ? "refused" : "lost" });
    after(RETRY_DELAY, connect);
  }

  connect();
  return () => {
    ended.abort();
    source?.close();
    clearTimeout(timer);
  };
}

/** For one stream. What an update does not change stays the same object, so that nothing is worked out again. */
function applier<Parts, Row extends Keyed>(): (update: Update<Parts, Row>) => View<Parts, Row> {
  const byKey = new Map<string, Row>();
  let view: View<Parts, Row> = { parts: {} as Parts, rows: [], now: {} };
  return ({ parts, rows, removed, now }) => {
    for (const key of removed) byKey.delete(key);
    for (const row of rows) byKey.set(row.key, row);
    const changed = rows.length + removed.length > 0;
    return (view = { parts: { ...view.parts, ...parts }, rows: changed ? [...byKey.values()] : view.rows, now });
  };
}
