// Binds TanStack Virtual to Preact. The window scrolls, and only the rows near it are in the document.
import {
  defaultRangeExtractor,
  observeWindowOffset,
  observeWindowRect,
  Virtualizer,
  windowScroll,
  type Range,
} from "@tanstack/virtual-core";
import type { RefObject } from "preact";
import { useCallback, useLayoutEffect, useReducer, useRef, useState } from "preact/hooks";
import type { Keyed } from "../../protocol.ts";

export interface VirtualList<Row, Container> {
  /** For the element that holds the rows. */
  readonly container: { readonly ref: RefObject<Container | null>; readonly style: { readonly height: string } };
  readonly items: readonly { readonly row: Row; readonly index: number; readonly props: RowProps }[];
  scrollTo(index: number, align?: "auto" | "start"): void;
}

/** For a row's outermost element. */
export interface RowProps {
  readonly "data-index": number;
  readonly ref: (element: HTMLElement | null) => void;
  readonly style: { readonly transform: string };
}

/** Tab can reach only what is in the document, so there are always some rows past the window's edges. */
const OVERSCAN = 5;
/** The height of the bars that stay at the top of the window. */
const COVERED = 100;

/** The row at `keptIndex` stays in the document wherever the window is, since it has the focus. */
export function useVirtualList<Row extends Keyed, Container extends HTMLElement>(
  rows: readonly Row[],
  estimatedHeight: number,
  keptIndex = -1,
): VirtualList<Row, Container> {
  const ref = useRef<Container>(null);
  const [top, setTop] = useState(0);
  const [, render] = useReducer((renders: number, _: unknown) => renders + 1, 0);
  const locate = (): number => Math.round((ref.current?.getBoundingClientRect().top ?? 0) + scrollY);
  // Drawing rows, measuring them and placing them again would make one long task if each followed at once.
  const renderSoon = useLater(() => render(undefined));
  const locateSoon = useLater(() => setTop(locate()));
  const options = {
    count: rows.length,
    getItemKey: useCallback((index: number) => rows[index]?.key ?? index, [rows]),
    estimateSize: () => estimatedHeight,
    rangeExtractor: useCallback(
      (range: Range) => {
        const near = defaultRangeExtractor(range);
        return keptIndex < 0 || near.includes(keptIndex) ? near : [...near, keptIndex].sort((a, b) => a - b);
      },
      [keptIndex],
    ),
    ...{ overscan: OVERSCAN, scrollMargin: top, scrollPaddingStart: COVERED, onChange: renderSoon },
    getScrollElement: () => window,
    initialOffset: () => scrollY,
    observeElementRect: observeWindowRect,
    observeElementOffset: observeWindowOffset,
    scrollToFn: windowScroll,
  };
  const [virtualizer] = useState(() => new Virtualizer<Window, HTMLElement>(options));
  virtualizer.setOptions(options);
  useLayoutEffect(() => virtualizer._didMount(), []);
  useLayoutEffect(() => {
    virtualizer._willUpdate();
    locateSoon();
  });

  return {
    container: { ref, style: { height: `${virtualizer.getTotalSize()}px` } },
    items: virtualizer.getVirtualItems().flatMap(({ index, start }) => {
      const row = rows[index];
      const style = { transform: `translateY(${start - top}px)` };
      return row ? { row, index, props: { "data-index": index, ref: virtualizer.measureElement, style } } : [];
    }),
    scrollTo: (index, align) => virtualizer.scrollToIndex(index, { align }),
  };
}

/** Gives a function that has the action run in a later task, once however often it is called until then. */
function useLater(action: () => void): () => void {
  const timer = useRef<number>(undefined);
  useLayoutEffect(() => () => clearTimeout(timer.current), []);
  return () => {
    timer.current ??= window.setTimeout(() => {
      timer.current = undefined;
      action();
    });
  };
}
