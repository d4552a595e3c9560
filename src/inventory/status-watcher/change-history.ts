// What has changed in an object, and when. A rollout needs this to tell the objects that it changed from the rest.
import { APPLIER } from "../../configsync/names.ts";
import { latestTime, managersOf, type Manager } from "../../kube/managed-fields.ts";
import { hashOf } from "../../util/hash.ts";
import { asNumber, asObject, asObjects, asTime, endOfSecond, type JsonObject } from "../../util/json.ts";
import { imagesOf, type Images } from "./images.ts";

/** `template` is a workload's Pod template. A new object counts as a change of that too. */
export type Change = "template" | "spec" | "nothing" | "unknown";

/** Times are 0 where they are not known. Those that come from timestamps are rounded up, and never lie ahead. */
export interface ChangeHistory {
  readonly generation: number | undefined;
  /** For a workload, whose generation also moves with its annotations. */
  readonly specHash: number;
  readonly templateHash: number;
  /** What changed together with its present token. It is unknown if we did not see the version before. */
  readonly withToken: Change;
  /** When it was last applied, by `managedFields`. */
  readonly appliedAt: number;
  /** That timestamp as it is stored, to compare with others. It may lie ahead, since we may be a second behind the server. */
  readonly applyTimestamp: number;
  readonly firstSeenAt: number;
  /** When its status had last been written, as of then. */
  readonly statusWrittenAt: number;
  /** The timestamp of a status that had observed its generation, as of then. Its spec is no newer than that. */
  readonly observedTimestamp: number;
  /** When its health had last changed, as far as could be told then. A Deployment writes its status for each new token too. */
  readonly activeAt: number;
  /** When we saw it appear, or saw its spec change. */
  readonly specChangedAt: number;
  /** When its Pod template was last replaced by another. */
  readonly templateChangedAt: number;
  /** Whether we saw it appear. */
  readonly sawCreation: boolean;
  /** Undefined if it has no containers. */
  readonly images: Images | undefined;
  /** The last change of its spec that we saw. It may be any writer's, such as an autoscaler's. */
  readonly lastChange?: SpecChange;
  /** The last one that came with a new token, and so was a commit's. */
  readonly lastChangeWithToken?: SpecChange;
}

export interface SpecChange {
  readonly token: string;
  readonly seenAt: number;
  readonly imagesBefore?: Images;
  readonly images?: Images;
}

export interface Step {
  /** Undefined for the first version of this object that we see. */
  readonly earlier: ChangeHistory | undefined;
  /** Whether there was no such object before. */
  readonly created: boolean;
  readonly token: string;
  readonly tokenChanged: boolean;
  readonly isWorkload: boolean;
  readonly now: number;
}

/** A Deployment with no replicas has rolled out a new template within this long. */
const EMPTY_ROLLOUT = 5000;

export function changeHistoryOf(object: JsonObject, step: Step): ChangeHistory {
  const { earlier, token, tokenChanged, isWorkload, now } = step;
  const generation = asNumber(asObject(object.metadata).generation);
  // Before Kubernetes 1.33 a Pod has no generation.
  const sameSpec = generation === earlier?.generation && (generation !== undefined || !isWorkload);
  if (earlier && sameSpec && !tokenChanged) return earlier;

  const managers = managersOf(object);
  const timestamp = appliedAtOf(managers);
  const [appliedAt, applyTimestamp] = [dated(timestamp, now), timestamp ?? 0];
  const { template, containers, ...rest } = asObject(object.spec);
  const templateHash = isWorkload ? hashOf(JSON.stringify([template, containers])) : 0;
  const specHash = isWorkload ? hashOf(JSON.stringify(rest)) : (generation ?? 0);
  if (!earlier)
    return firstVersion(object, { generation, specHash, templateHash, appliedAt, applyTimestamp }, managers, step);

  const change =
    templateHash !== earlier.templateHash ? "template" : specHash !== earlier.specHash ? "spec" : "nothing";
  const images = change === "nothing" ? earlier.images : imagesOf(object);
  const specChange = change === "nothing" ? undefined : { token, seenAt: now, imagesBefore: earlier.images, images };
  return {
    ...earlier,
    images,
    lastChange: specChange ?? earlier.lastChange,
    lastChangeWithToken: (tokenChanged ? specChange : undefined) ?? earlier.lastChangeWithToken,
    generation,
    specHash,
    templateHash,
    withToken: tokenChanged ? change : earlier.withToken,
    appliedAt,
    applyTimestamp,
    specChangedAt: change === "nothing" ? earlier.specChangedAt : now,
    // The watch may have been late, and a new token shows that the timestamp is that of this change.
    templateChangedAt: change === "template" ? (tokenChanged && appliedAt) || now : earlier.templateChangedAt,
  };
}

function firstVersion(
  object: JsonObject,
  known: Pick<ChangeHistory, "generation" | "specHash" | "templateHash" | "appliedAt" | "applyTimestamp">,
  managers: readonly Manager[],
  { created, now }: Step,
): ChangeHistory {
  const { generation, specHash, templateHash, appliedAt, applyTimestamp } = known;
  const appliedOnce = appliedAt > 0 && dated(asTime(asObject(object.metadata).creationTimestamp), now) >= appliedAt;
  const conditions = asObjects(asObject(object.status).conditions);
  const progress = conditions.find(({ type }) => type === "Progressing");
  const rolledOutAt = dated(asTime(progress?.lastUpdateTime), now);
  const replaced = !appliedOnce && !created && rolledOutAt >= appliedAt && rolledOutAt <= appliedAt + EMPTY_ROLLOUT;
  const conditionsAt = conditions.reduce(
    (latest, { lastUpdateTime }) => Math.max(latest, dated(asTime(lastUpdateTime), now)),
    0,
  );
  const statusWrittenAt = statusWrittenAtOf(managers, now);
  const unchanged = generation === 1 && appliedAt > 0;
  return {
    generation,
    specHash,
    templateHash,
    withToken: created || appliedOnce ? "template" : unchanged ? "nothing" : "unknown",
    appliedAt,
    applyTimestamp,
    firstSeenAt: now,
    statusWrittenAt,
    observedTimestamp: observedTimestampOf(object, generation, managers),
    activeAt: (rolledOutAt > 0 ? conditionsAt : statusWrittenAt) || appliedAt,
    specChangedAt: created ? now : 0,
    templateChangedAt: replaced ? appliedAt : 0,
    sawCreation: created,
    images: imagesOf(object),
  };
}

/** Each commit changes the token, and a re-sync changes nothing, so Config Sync's last write is the commit's apply. */
function appliedAtOf(managers: readonly Manager[]): number | undefined {
  const writers = managers.filter(({ subresource }) => subresource === "");
  return (
    latestTime(writers.filter(({ name }) => name === APPLIER)) ??
    latestTime(writers.filter(({ fields }) => "f:spec" in fields))
  );
}

function observedTimestampOf(object: JsonObject, generation: number | undefined, managers: readonly Manager[]): number {
  if (generation === undefined || asObject(object.status).observedGeneration !== generation) return 0;
  return latestTime(managers.filter(({ fields }) => "f:observedGeneration" in asObject(fields["f:status"]))) ?? 0;
}

/** A time by which an object's status had last been written, or 0. */
export function statusWrittenAtOf(managers: readonly Manager[], now: number): number {
  return dated(latestTime(managers.filter(({ fields }) => "f:status" in fields)), now);
}

function dated(timestamp: number | undefined, now: number): number {
  return timestamp === undefined ? 0 : Math.min(endOfSecond(timestamp), now);
}
