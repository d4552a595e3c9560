import type { ClusterState } from "../../protocol.ts";
import { count, toneOf } from "../words.ts";
import type { Counts } from "./model.ts";

/** The fleet in one sentence. It says that all is well only if every cluster is being watched. */
export function headlineOf(counts: Counts, clusters: readonly ClusterState[], connected: boolean): string {
  if (!connected) return "The state of the fleet is not known";
  const syncs = (tone: string): number =>
    counts.reduce((sum, [verdict, n]) => sum + (toneOf(verdict) === tone ? n : 0), 0);
  const are = (number: number, noun: string, what: string): string =>
    number > 0 ? `${count(number, noun)} ${number === 1 ? "is" : "are"} ${what}` : "";
  const unread = clusters.filter(({ error }) => error);
  const why = unread.every(({ state }) => state === "unreachable") ? "down" : "unreadable";
  const trouble = [are(syncs("bad"), "sync", "broken"), are(unread.length, "cluster", why)]
    .filter(Boolean)
    .join(", and ");
  if (trouble) return trouble;
  if (clusters.some(({ state }) => state === "connecting")) return "Reading the fleet";
  if (counts.length === 0) return "No syncs";
  return (
    are(syncs("warn") + syncs("neutral"), "sync", "without a verdict") ||
    are(syncs("busy"), "sync", "rolling out") ||
    "Every sync has succeeded"
  );
}
