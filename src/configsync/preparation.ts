import { stageOf, type SyncResource } from "./sync.ts";

/**
 * Whether the reconciler has announced a commit and has yet to start its apply. It writes the status after the fetch,
 * after rendering and after the parse, often within a few ms. The last of these sets the reason back to `Source`.
 */
export function isPreparing(sync: SyncResource): boolean {
  const syncing = sync.conditions.find(({ type }) => type === "Syncing");
  if (syncing?.status !== "True") return false;
  const rendered = stageOf(sync, "rendering").commit === syncing.commit;
  return syncing.reason === "Rendering" || (syncing.reason === "Source" && !rendered);
}
