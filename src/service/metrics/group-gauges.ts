import type { Member } from "../../inventory/snapshot.ts";
import type { Status } from "../../kstatus/verdict.ts";

/** An object that has no verdict yet counts as Unknown. */
export function countVerdicts(members: readonly Member[]): Record<Status, number> {
  const counts = { Current: 0, InProgress: 0, Failed: 0, Terminating: 0, NotFound: 0, Unknown: 0 };
  for (const { objectStatus } of members) counts[objectStatus?.result.status ?? "Unknown"]++;
  return counts;
}

/** A group's own objects, which come before those of its subgroups. */
export function ownOf(members: readonly Member[]): readonly Member[] {
  const end = members.findIndex(({ branch }) => branch !== undefined);
  return end < 0 ? members : members.slice(0, end);
}

/** The gauges of a group, each with its help text. They count its own objects, and not those of its subgroups. */
export const GROUP_GAUGES: Readonly<Record<string, readonly [string, (members: readonly Member[]) => number]>> = {
  objects: ["Objects that a group lists.", (members) => members.length],
  current_objects: ["A group's objects that are Current.", (members) => countVerdicts(members).Current],
  readiness_error: [
    "1 if an object of a group is Failed, or a Config Connector object is not Current.",
    (members) => Number(members.some(isInError)),
  ],
  namespaces: [
    "Namespaces that a group's objects are in.",
    (members) => new Set(members.map(({ item }) => item.namespace).filter(Boolean)).size,
  ],
  cluster_scoped_objects: [
    "A group's objects that have no namespace.",
    (members) => members.filter(({ item }) => item.namespace === "").length,
  ],
  crds: [
    "CustomResourceDefinitions that a group lists.",
    (members) => members.filter(({ item }) => item.kind === "CustomResourceDefinition").length,
  ],
  config_connector_objects: [
    "Config Connector objects that a group lists.",
    (members) => members.filter(isConfigConnector).length,
  ],
};

function isConfigConnector({ item }: Member): boolean {
  return item.group.endsWith("cnrm.cloud.google.com");
}

function isInError(member: Member): boolean {
  const status = member.objectStatus?.result.status;
  return status === "Failed" || (isConfigConnector(member) && status !== undefined && status !== "Current");
}
