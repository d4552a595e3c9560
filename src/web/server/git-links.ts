// Links to a sync's git host. A tenant writes the repository's URL and the history, so a link is made only from a plain
// http or https URL and a full hash.
import { gitRepositoryOf, type SyncResource } from "../../configsync/sync.ts";
import { isHash, shortCommit } from "../../engine/report/sync-report.ts";
import { parseRepository } from "../../notify/repository.ts";
import type { Commit, Comparison } from "../protocol.ts";

export interface GitLinks {
  commit(id: string): Commit;
  comparison(base: string | undefined, head: string): Comparison | undefined;
}

/** Where a git host has its pages, under the repository's own. */
interface Layout {
  readonly commit: string;
  compare(base: string, head: string): string;
}

/** Gitea and Forgejo have the same, so it is also taken for a host whose name tells nothing. */
const GITHUB: Layout = { commit: "commit", compare: (base, head) => `compare/${base}...${head}` };

const LAYOUTS: readonly (readonly [host: RegExp, Layout])[] = [
  [/(^|\.)gitlab\./, { commit: "-/commit", compare: (base, head) => `-/compare/${base}...${head}` }],
  [/^bitbucket\.org$/, { commit: "commits", compare: (base, head) => `branches/compare/${head}%0D${base}` }],
  [
    /^dev\.azure\.com$|\.visualstudio\.com$/,
    { commit: "commit", compare: (base, head) => `branchCompare?baseVersion=GC${base}&targetVersion=GC${head}` },
  ],
];

export function commitOf(id: string): Commit {
  return { id, short: shortCommit(id) };
}

export function gitLinksOf(sync: SyncResource | undefined): GitLinks {
  const repository = parseRepository((sync && gitRepositoryOf(sync)) ?? "");
  if (!repository?.isWeb) return { commit: commitOf, comparison: () => undefined };
  const home = [repository.origin, ...repository.path].join("/");
  const { hostname } = new URL(repository.origin);
  const layout = LAYOUTS.find(([host]) => host.test(hostname))?.[1] ?? GITHUB;
  return {
    commit: (id) => ({ ...commitOf(id), url: isHash(id) ? `${home}/${layout.commit}/${id}` : undefined }),
    comparison: (base = "", head) =>
      isHash(base) && isHash(head) && base !== head
        ? { base: shortCommit(base), url: `${home}/${layout.compare(base, head)}` }
        : undefined,
  };
}
