import { expect, test } from "vitest";
import { headlineOf } from "./headline.ts";

const cluster = (state: string) => ({
  context: state,
  state,
  error: /live|connecting/.test(state) ? undefined : "why",
});

test.for<[object, string[], string]>([
  [{ Succeeded: 2 }, ["live"], "Every sync has succeeded"],
  [{ Succeeded: 2 }, ["live", "connecting"], "Reading the fleet"],
  [{ Succeeded: 2 }, ["live", "unreachable"], "1 cluster is down"],
  [{ Succeeded: 2 }, ["live", "unreachable", "forbidden"], "2 clusters are unreadable"],
  [{ Succeeded: 2, Pending: 1, InProgress: 1 }, ["live"], "2 syncs are rolling out"],
  [{ Succeeded: 2, InProgress: 1, Unobservable: 1 }, ["live"], "1 sync is without a verdict"],
  [{ Succeeded: 2, FromALaterVersion: 1 }, ["live"], "1 sync is without a verdict"],
  [{ Blocked: 1, Failed: 1000, TimedOut: 1 }, ["live", "connecting"], "1,002 syncs are broken"],
  [{}, ["live"], "No syncs"],
])("%j in %j: %s", ([counts, states, headline]) => {
  expect(headlineOf(Object.entries(counts), states.map(cluster) as any, true)).toBe(headline);
});
