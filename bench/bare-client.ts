// The floor of a cold start: the controller's own lists and patches of conditions, sent by a client that decides nothing.
import { buffer } from "node:stream/consumers";
import type { AuditEntry, ControlPlane } from "../test/support/index.ts";
import { inParallel } from "./workloads.ts";

const SYNCS = ["rootsyncs", "reposyncs"];
/** The controller reads these as metadata only, which the audit log does not record. */
const STATUSLESS = ["configmaps", "secrets", "serviceaccounts", "roles", "rolebindings", "networkpolicies"];
const METADATA = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1";
/** The controller's default `--max-concurrent-reconciles`. */
const CONCURRENCY = 16;

/** Gives the seconds that it takes. `requests` are those of a cold start, up to its last condition. */
export async function replayColdStart(plane: ControlPlane, requests: readonly AuditEntry[]): Promise<number> {
  const client = plane.client(plane.users.withAllRights());
  const list = async ({ uri, resource = "" }: AuditEntry): Promise<void> => {
    const headers = STATUSLESS.includes(resource) ? { accept: METADATA } : {};
    for (let next: string | undefined = ""; next !== undefined;) {
      const page = await buffer(await client.open("GET", uri + next, undefined, headers));
      // The token is at one end of a page or the other, so the items need not be parsed.
      const token = /"continue":"([^"]+)"/.exec(`${page.subarray(0, 2000)}${page.subarray(-2000)}`)?.[1];
      next = token && `&continue=${token}`;
    }
  };
  const lists = requests.filter(({ verb, uri }) => verb === "list" && !/[?&]continue=[^&]/.test(uri));
  const isGroups = ({ resource }: AuditEntry): boolean => resource === "resourcegroups";
  const isSyncs = ({ resource = "" }: AuditEntry): boolean => SYNCS.includes(resource);
  const patches = requests.filter((request) => request.verb === "patch" && request.code === 200 && isSyncs(request));

  const startedAt = performance.now();
  // Only the groups tell which objects to list, and an object counts only if it was read after its sync and its group.
  for (const stage of [isSyncs, isGroups, (request: AuditEntry) => !isSyncs(request) && !isGroups(request)]) {
    await Promise.all(lists.filter(stage).map(list));
  }
  const patch = ({ uri, body }: AuditEntry): Promise<unknown> => {
    const metadata = { ...body.metadata, resourceVersion: undefined };
    return client.request("PATCH", uri, { ...body, metadata }, { "content-type": "application/apply-patch+yaml" });
  };
  await inParallel(patches, patch, CONCURRENCY);
  client.close();
  return (performance.now() - startedAt) / 1000;
}
