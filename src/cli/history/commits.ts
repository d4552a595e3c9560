// What the git checkout in the current folder knows about commits. Without one, it knows nothing, and that is no error.
import { isHash } from "../../engine/report/sync-report.ts";
import { truncate } from "../../util/text.ts";
import { git } from "../git.ts";

export interface CommitInfo {
  readonly author: string;
  readonly subject: string;
}

/** A partial clone would otherwise fetch each commit that it lacks. */
const OFFLINE = { GIT_NO_LAZY_FETCH: "1" };
const TEXT_LIMIT = 200;

/** By hash, for those that the checkout has. */
export async function describeCommits(commits: readonly string[]): Promise<Map<string, CommitInfo>> {
  // They come from the cluster, and git would take anything else for a revision or an option.
  const hashes = new Set(commits.filter(isHash));
  if (hashes.size === 0) return new Map();
  const args = ["rev-list", "--no-walk", "--ignore-missing", "--encoding=UTF-8", "--format=%H%x00%aN%x00%s", "--stdin"];
  const { stdout } = await git(args, { input: `${[...hashes].join("\n")}\n`, env: OFFLINE });
  const rows = stdout.split("\n").map((line) => line.split("\0"));
  return new Map(
    rows.flatMap(([hash = "", author = "", subject = ""]) =>
      hashes.has(hash)
        ? [[hash, { author: truncate(author, TEXT_LIMIT), subject: truncate(subject, TEXT_LIMIT) }]]
        : [],
    ),
  );
}

/** The hash that a branch, a tag or an expression such as `HEAD~1` stands for. */
export async function resolveCommit(revision: string): Promise<string | undefined> {
  const args = ["rev-parse", "--verify", "--quiet", "--end-of-options", `${revision}^{commit}`];
  const hash = (await git(args, { env: OFFLINE })).stdout.trim();
  return isHash(hash) ? hash : undefined;
}
