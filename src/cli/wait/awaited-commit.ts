// Whether the value of `--commit` names a sync's commit, and whether it ever can.
import { chartVersionOf, pulledDigestOf, pullsByTag } from "../../configsync/revisions.ts";
import { isHash, shortCommit, type SyncReport } from "../../engine/report/sync-report.ts";
import { formatDuration } from "../../util/duration.ts";

type Subject = Pick<SyncReport, "sync" | "commit">;

const HEX = /^[0-9a-f]{7,}$/;

export function isSameCommit(awaited: string, commit: string): boolean {
  return commit === awaited || (HEX.test(awaited) && HEX.test(commit) && commit.startsWith(awaited));
}

/** Whether the sync's commit has another name that is the awaited one: an index's digest, or a version with a `v`. */
export function isAliasOf(awaited: string, { sync, commit }: Subject): boolean {
  if (!sync || !commit) return false;
  if (!chartVersionOf(sync)) return isSameCommit(awaited, pulledDigestOf(sync, commit));
  const bare = (version: string): string => version.replace(/^v(?=\d+\.\d+\.\d)/, "");
  return bare(awaited) === bare(commit);
}

/** Why `--commit` can never tell that the awaited revision has arrived, if so. */
export function whyUnmatchable(awaited: string, { sync, commit }: Subject): string | undefined {
  const never = `--commit ${awaited} can never match, since`;
  const chart = sync && chartVersionOf(sync);
  if (!chart) {
    const named = !HEX.test(awaited) && isHash(commit);
    return named ? `${never} this sync's commits are hashes; pass 7 or more hex digits of one` : undefined;
  }
  if (chart.type === "unresolved" && (chart.text === "latest" || awaited.startsWith(`${chart.text}.`))) {
    const range = chart.text === "latest" ? "leave it empty" : `to ${chart.text}.x`;
    return (
      `--commit ${awaited} cannot tell one chart from another, since with spec.helm.version "${chart.text}" Config ` +
      `Sync calls every chart "${chart.text}"; set that field to the chart's version or ${range}, and then wait for ` +
      "the version"
    );
  }
  const floating = /^(latest$|v?(\d+\.){0,2}[xX](\.|$))/.test(awaited);
  return floating ? `${never} this sync's commit is the version of the chart that it fetched; pass that` : undefined;
}

/** What may keep an image or a chart from arriving under the awaited name, while the sync is at another commit. */
export function describeSourceDelay(awaited: string, { sync }: Subject): string | undefined {
  if (sync && pullsByTag(sync)) {
    return (
      `if ${shortCommit(awaited)} is an index, it will never match: wait for its linux/amd64 manifest, ` +
      "or put its digest in spec.oci.image"
    );
  }
  const chart = sync && chartVersionOf(sync);
  if (chart?.type !== "range") return undefined;
  return `Config Sync looks for a newer chart every ${formatDuration(chart.period)} (spec.helm.period)`;
}
