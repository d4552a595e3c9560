// Which syncs `--all`, `--selector` and `--repo` mean.
import { repositoryOf } from "../../configsync/sync-state.ts";
import type { Connection } from "../../engine/clusters.ts";
import { listAllowedSyncs, type SyncListing, type SyncScope } from "../../engine/sync-listing.ts";
import type { Sync } from "../../stabilizing/sync.ts";
import { UserError } from "../../util/errors.ts";
import { listSome } from "../../util/text.ts";
import { readsFrom } from "./repository-filter.ts";

export interface Matching {
  readonly scope: SyncScope;
  /** Empty for any. */
  readonly repositories: readonly string[];
}

export function matches({ repositories }: Matching, sync: Sync): boolean {
  return repositories.length === 0 || readsFrom(sync, repositories);
}

export function matchingSyncs(matching: Matching, { syncs }: SyncListing): Sync[] {
  return syncs.flatMap(({ sync }) => (sync && matches(matching, sync) ? sync : []));
}

/** Throws if no sync matches. The listing is only for starting the watches, so it keeps no sync. */
export async function listMatching(connection: Connection, matching: Matching): Promise<SyncListing> {
  const list = (): Promise<SyncListing> => listAllowedSyncs(connection, matching.scope, { syncsFirst: true });
  const first = await list();
  // A server that is starting refuses everyone for a moment, and that must not narrow the wait to one namespace.
  const found = first.scope.namespace === matching.scope.namespace ? first : await list();
  if (matchingSyncs(matching, found).length === 0) throw new UserError(describeNoMatch(matching, found));
  return { ...found, withGroups: false, syncs: [] };
}

function describeNoMatch({ repositories }: Matching, { scope, syncs }: SyncListing): string {
  const { name, namespace, labels } = scope;
  const traits = [name && `named ${name}`, namespace && `in namespace ${namespace}`, labels && `with ${labels.text}`];
  const subject = ["sync", ...traits].filter(Boolean).join(" ");
  const others = [...new Set(syncs.flatMap(({ sync }) => (sync && repositoryOf(sync)) || []))];
  if (others.length === 0) return `there is no ${subject} to wait for`;
  return `no ${subject} reads from ${repositories.join(" or ")}; they read from ${listSome(others)}`;
}
