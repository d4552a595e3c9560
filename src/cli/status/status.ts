import { clustersOf, type Cluster } from "../../engine/clusters.ts";
import { readOnce, type Query } from "../../reading/read.ts";
import { UserError } from "../../util/errors.ts";
import { scopeOf } from "../scope.ts";
import type { StatusFlags } from "./flags.ts";
import { queryOf } from "./query.ts";

/** `healthFlags` names those that were given and count only for a live verdict. */
export async function status(
  argument: string | undefined,
  flags: StatusFlags,
  healthFlags: readonly string[],
): Promise<void> {
  const scope = scopeOf(argument, flags);
  const table = flags.output === "table";
  if (table && (flags.resources || flags.logs)) {
    throw new UserError(`-o table shows no objects; leave it out to use ${flags.logs ? "--logs" : "--resources"}`);
  }
  const query: Query = {
    ...(await queryOf(scope, flags)),
    // A pipeline acts on --check, so that is never answered from a cache.
    listing: { syncsFirst: table, cached: table && !flags.check },
    withHistory: !table,
    allChanges: scope.name !== undefined || flags.output === "wide",
    logLines: flags.logs,
  };
  const clusters = await clustersOf(flags);
  const unread = describeUnreadContexts(clusters, flags);
  if (flags.poll) return (await import("./poll.ts")).poll(clusters, query, flags, unread);

  // The code that prints is loaded while the API server works on the lists.
  const reading = Promise.all(clusters.map((cluster) => readOnce(cluster, query)));
  await (await import("./print.ts")).printAndExit(reading, flags, { healthFlags, unread });
}

/** For whoever expects every context to be read, as `nomos status` does. Scripts are not told. */
function describeUnreadContexts([cluster]: readonly Cluster[], { context, contexts }: StatusFlags): string | undefined {
  if (!process.stderr.isTTY || context || contexts || !cluster?.otherContexts) return undefined;
  return `only context ${cluster.context} was read; --contexts all reads all ${cluster.otherContexts + 1}`;
}
