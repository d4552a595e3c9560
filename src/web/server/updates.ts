// Turns a screen into the events of one stream: the whole view first, and then only what has changed.
import type { Observable } from "rxjs";
import { monotonicNow } from "../../util/clock.ts";
import { unicodeEscape } from "../../util/text.ts";
import { sleep } from "../../util/timers.ts";
import { HEARTBEAT, type Keyed, type Update, type View } from "../protocol.ts";

export interface Screen<Parts, Row extends Keyed> {
  /** Emits when the view may have changed. A change that it misses is sent with the next heartbeat. */
  readonly changes$: Observable<unknown>;
  view(): View<Parts, Row>;
}

/** After an update, the next waits at least this long, and at least as long as this one took to make. */
const SHORTEST_INTERVAL = 50;

/** JSON for the page. The characters that reorder or hide text on a screen are written out, as `\u202e`. */
export function serialize(value: unknown): string {
  return JSON.stringify(value).replace(/[\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g, (c) => `\\${unicodeEscape(c)}`);
}

/** An update is made only when the last has been taken, so a slow page gets fewer of them, and none pile up. */
export async function* updatesOf<Parts extends object, Row extends Keyed>(
  screen: Screen<Parts, Row>,
  signal: AbortSignal,
): AsyncGenerator<Update<Parts, Row>> {
  const sent = new SentView<Parts, Row>();
  let changed = new AbortController();
  const subscription = screen.changes$.subscribe(() => changed.abort());
  try {
    for (let sentAt = -Infinity; !signal.aborted;) {
      changed = new AbortController();
      const startedAt = monotonicNow();
      const update = sent.update(screen.view());
      const took = monotonicNow() - startedAt;
      if (!isEmpty(update) || startedAt >= sentAt + HEARTBEAT) {
        sentAt = startedAt;
        yield update;
      }
      await sleep(Math.max(SHORTEST_INTERVAL, took), signal);
      await sleep(sentAt + HEARTBEAT - monotonicNow(), changed.signal);
    }
  } finally {
    subscription.unsubscribe();
  }
}

function isEmpty({ parts, rows, removed }: Update<object, Keyed>): boolean {
  return Object.keys(parts).length + rows.length + removed.length === 0;
}

/** Remembers what one page has been sent. */
export class SentView<Parts extends object, Row extends Keyed> {
  readonly #parts = new Changes();
  readonly #rows = new Changes();

  update({ parts, rows, now }: View<Parts, Row>): Update<Parts, Row> {
    const changedRows = this.#rows.since(rows.map((row) => [row.key, row]));
    return {
      parts: Object.fromEntries(this.#parts.since(Object.entries(parts)).changed) as Partial<Parts>,
      rows: changedRows.changed.map(([, row]) => row),
      removed: changedRows.removed,
      now,
    };
  }
}

class Changes {
  #last = new Map<string, { readonly value: unknown; readonly json: string }>();

  /** How these entries differ from those of the last call. */
  since<T>(entries: readonly (readonly [string, T])[]): { changed: (readonly [string, T])[]; removed: string[] } {
    const last = this.#last;
    this.#last = new Map();
    const changed = entries.filter(([key, value]) => {
      const before = last.get(key);
      const json = before && before.value === value ? before.json : JSON.stringify(value);
      this.#last.set(key, { value, json });
      return json !== before?.json;
    });
    return { changed, removed: [...last.keys()].filter((key) => !this.#last.has(key)) };
  }
}
