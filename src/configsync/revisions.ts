// How the revision that someone publishes, an image's digest or a chart's version, relates to a sync's commit.
import { parseDuration } from "../util/duration.ts";
import { asObject, asString } from "../util/json.ts";
import { sourceTypeOf, type SyncResource } from "./sync.ts";

/** The hex of the digest in an image's address. Empty if it has only a tag. */
function digestIn(image: unknown): string {
  return /@sha256:([0-9a-f]{64})$/.exec(asString(image))?.[1] ?? "";
}

/**
 * The digest by which the reconciler pulled a commit, or empty. It differs from the commit if it is an index's, since
 * the commit is then the digest of the linux/amd64 manifest in that index.
 */
export function pulledDigestOf({ status }: SyncResource, commit: string): string {
  const stages = [status.source, status.rendering].map(asObject);
  const stage = stages.find((each) => commit !== "" && each.commit === commit);
  return digestIn(asObject(stage?.ociStatus).image);
}

/** Whether a sync pulls an image by tag. Nothing on the cluster then shows the digest of an index. */
export function pullsByTag(sync: SyncResource): boolean {
  return sourceTypeOf(sync) === "oci" && digestIn(asObject(sync.spec.oci).image) === "";
}

/** What a sync's `spec.helm.version` makes of its commit. */
export type ChartVersion =
  /** The commit is that version. */
  | { readonly type: "exact" }
  /** A range, or none. The commit is the newest version that fits, looked up every `period` ms. */
  | { readonly type: "range"; readonly period: number }
  /** `latest`, `1` or `1.2`. Only Helm resolves these, so the commit is the text, whichever chart was fetched. */
  | { readonly type: "unresolved"; readonly text: string };

const DEFAULT_HELM_PERIOD = 3_600_000;

/** Undefined if the source is not a chart. */
export function chartVersionOf(sync: SyncResource): ChartVersion | undefined {
  if (sourceTypeOf(sync) !== "helm") return undefined;
  const { version, period } = asObject(sync.spec.helm);
  const text = asString(version);
  if (/^(latest|\d+(\.\d+)?)$/.test(text)) return { type: "unresolved", text };
  if (/^v?\d+\.\d+\.\d+([-+][\w.+-]+)?$/.test(text)) return { type: "exact" };
  return { type: "range", period: parseDuration(asString(period)) || DEFAULT_HELM_PERIOD };
}
