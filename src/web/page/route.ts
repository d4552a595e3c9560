// Every view as a URL. It is all in the fragment, so that a link keeps the token, which is in the query.
import type { SyncId } from "../protocol.ts";

export interface FleetRoute {
  readonly screen: "fleet";
  readonly search?: string;
  readonly problems?: boolean;
  readonly verdict?: string;
  readonly context?: string;
  readonly repository?: string;
  readonly commit?: string;
}

export interface SyncRoute extends SyncId {
  readonly screen: "sync" | "history";
  readonly search?: string;
  readonly problems?: boolean;
  /** The key of the node whose details are shown, and whether its log is. */
  readonly object?: string;
  readonly log?: boolean;
  /** The keys of the nodes that the user has opened or closed, and of those that show all of their children. */
  readonly open?: readonly string[];
  readonly closed?: readonly string[];
  readonly all?: readonly string[];
  /** The number of the rollout that is open. `none` if the user has closed it, and undefined for the usual one. */
  readonly rollout?: string;
}

export type Route = FleetRoute | SyncRoute;

export const FLEET: FleetRoute = { screen: "fleet" };

/** Anything that is not understood is the fleet. */
export function parseRoute(hash: string): Route {
  const [, screen, query] = /^#\/(\w*)\??(.*)$/.exec(hash) ?? [];
  const params = new URLSearchParams(query);
  const text = (name: string): string | undefined => params.get(name) || undefined;
  const shared = { search: text("search"), problems: params.has("problems") };
  if (screen !== "sync" && screen !== "history") {
    const [verdict, context, repository, commit] = ["verdict", "context", "repository", "commit"].map(text);
    return { screen: "fleet", ...shared, verdict, context, repository, commit };
  }
  const [context = "", kind = "", namespace = "", name = ""] = ["context", "kind", "namespace", "name"].map(text);
  const [open, closed, all] = ["open", "closed", "all"].map((each) => params.getAll(each));
  return {
    ...{ screen, context, kind, namespace, name, ...shared, open, closed, all },
    ...{ object: text("object"), log: params.has("log"), rollout: text("rollout") },
  };
}

export function hrefOf({ screen, ...fields }: Route): string {
  // A slash needs no escape here, and an object's key has several.
  const query = queryOf(fields).replaceAll("%2F", "/");
  return `#/${screen === "fleet" ? "" : screen}${query && `?${query}`}`;
}

/** What is empty or false is left out, and a list repeats its name. */
export function queryOf(fields: object): string {
  const pairs = Object.entries(fields).flatMap(([name, value]: [string, unknown]) =>
    [value].flat().flatMap((each) => (each ? [[name, each === true ? "1" : String(each)]] : [])),
  );
  return new URLSearchParams(pairs).toString();
}

export function syncIdOf({ context, kind, namespace, name }: SyncId): SyncId {
  return { context, kind, namespace, name };
}

export function syncHref(sync: SyncId, screen: SyncRoute["screen"] = "sync"): string {
  return hrefOf({ screen, ...syncIdOf(sync) });
}

/** The same for all routes that show the same data. */
export function screenKeyOf(route: Route): string {
  return route.screen === "fleet" ? "fleet" : syncHref(route);
}
