// The browser's history, and where the page is scrolled to after a step through it.
import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { hrefOf, parseRoute, type Route } from "./route.ts";

/** By fragment. The browser would restore a position before the data is back, when the page is still too short. */
const scrollPositions = new Map<string, number>();

/** With `replace`, Back skips the present view. That is for steps as small as a keystroke. */
export function navigate(route: Route, replace = false): void {
  history[replace ? "replaceState" : "pushState"](null, "", hrefOf(route));
  dispatchEvent(new PopStateEvent("popstate"));
}

export function useRoute(): Route {
  const [route, setRoute] = useState(() => parseRoute(location.hash));
  useLayoutEffect(() => {
    let shown = location.hash;
    history.scrollRestoration = "manual";
    // A click on a link to a fragment causes this event too.
    addEventListener("popstate", () => {
      scrollPositions.set(shown, scrollY);
      shown = location.hash;
      setRoute(parseRoute(shown));
    });
  }, []);
  return route;
}

/** After a step from another screen, and once this one has its data, goes back to where the user left it, or to its top. */
export function useArrival(ready: boolean): void {
  useEffect(() => {
    if (!ready || scrollPositions.size === 0) return;
    scrollTo(0, scrollPositions.get(location.hash) ?? 0);
    // The link that led here is gone, and with it the focus.
    document.querySelector("main")?.focus({ preventScroll: true });
  }, [ready]);
}
