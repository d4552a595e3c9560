import { UserError } from "../../util/errors.ts";
import { asObject, type JsonObject } from "../../util/json.ts";
import { plural } from "../../util/text.ts";
import type { Target } from "./plan.ts";
import type { GroupName } from "./update-request.ts";

/** etcd's default for `--max-request-bytes`. */
const ETCD_LIMIT = 1.5 * 2 ** 20;
/** The API server's limit for all the annotations of an object. */
const ANNOTATION_LIMIT = 256 * 2 ** 10;
/** For conditions, managedFields and etcd's own framing. */
const RESERVE = 8 * 2 ** 10;
/** Entries grow once they are applied and have a status, so the size is estimated with these values. */
const LARGEST_ENTRY = { actuation: "Succeeded", reconcile: "Succeeded", status: "InProgress", sourceHash: "0000000" };

function bytesOf(value: unknown): number {
  // Go's JSON encoder escapes each of these as six bytes.
  return Buffer.byteLength(JSON.stringify(value).replace(/[<>&]/g, "\\u0000"));
}

/** Throws if any of the call's writes would exceed the size limit of etcd or of annotations. */
export function checkSize(group: GroupName, live: JsonObject | undefined, target: Target): void {
  const subject = `the inventory ${group.namespace}/${group.name}`;
  const annotations = Buffer.byteLength(Object.entries(target.annotations.result).flat().join(""));
  if (annotations > ANNOTATION_LIMIT) {
    throw new UserError(
      `the annotations of ${subject} would take ${annotations} bytes, and the limit is ${ANNOTATION_LIMIT}; shorten them`,
    );
  }

  const { resourceStatuses: stored = [], ...status } = asObject(live?.status);
  const rest = {
    metadata: { ...asObject(live?.metadata), labels: target.labels.result, annotations: target.annotations.result },
    spec: { ...asObject(live?.spec), resources: target.members },
    status,
  };
  const entries = bytesOf(target.entries.map((entry) => ({ ...entry, ...LARGEST_ENTRY })));
  // Until the last write, the object holds both the new spec and the old entries.
  const between = bytesOf(rest) + bytesOf(stored);
  const size = Math.max(bytesOf(rest) + entries + RESERVE, between);
  if (size > ETCD_LIMIT) {
    throw new UserError(
      `${subject} is too large: ${plural(target.members.length, "object")} would take ${size} bytes, and etcd's limit is ${ETCD_LIMIT} bytes (1.5 MiB); split it into several`,
    );
  }
}
