import { createHash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { FAIL_AFTER_ANNOTATION, MUTATION, OWNING_INVENTORY, TOKEN } from "../../configsync/names.ts";
import { compute, type ComputeOptions } from "../../kstatus/compute.ts";
import { conditionField, conditionsOf } from "../../kstatus/conditions.ts";
import { groupKindOf, isBuiltInGroup, kindKey } from "../../kstatus/identity.ts";
import { cannotBeJudged, NOT_FOUND_MESSAGE } from "../../kstatus/results.ts";
import type { Result, Status } from "../../kstatus/verdict.ts";
import { asObject, asString, asTime, type JsonObject } from "../../util/json.ts";
import { isWorkloadKind, workloadOf, type Workload } from "../diagnosis/workload.ts";
import { canaryOf, type Canary } from "./canary.ts";
import { changeHistoryOf, type ChangeHistory } from "./change-history.ts";

/** An object's computed status, and the few fields that are kept with it. The object itself is dropped. */
export interface ObjectStatus {
  readonly result: Result;
  /** Empty if the object is absent or cannot be seen. */
  readonly uid: string;
  /** The commit that it was last applied for, from Config Sync's token annotation. Empty if it has none. */
  readonly token: string;
  /** The inventory that its annotation names as its owner. */
  readonly owner: string;
  readonly ignoresMutation: boolean;
  /** Set while the object is InProgress or Failed. */
  readonly unhealthy?: UnhealthyDetail;
  /** Set for a custom resource, and for any other object that has a spec or a status. */
  readonly history?: ChangeHistory;
  readonly workload?: Workload;
  /** Its fail-after annotation, unparsed. */
  readonly failAfter?: string;
  readonly canary?: Canary;
  /** For an absent object that we had seen: its uid, and whether it was a completed Job that its TTL removed. */
  readonly gone?: { readonly uid: string; readonly expired: boolean };
  /** Set if it cannot be seen because its watch is down, and was not refused. */
  readonly inOutage?: boolean;
  /** What `ObserveOptions.extract` took from the object. */
  readonly extra?: unknown;
}

export interface UnhealthyDetail {
  /** A short hash of the uid and the spec. The generation is no use: a Deployment's changes with every new token. */
  readonly spec: string;
  /** Since when the object has had this spec without being Current. */
  readonly since: number;
  /** For a Failed object: the timestamp of the condition that says so, if it has one. */
  readonly failedAt?: number;
}

export interface ObserveOptions extends Omit<ComputeOptions, "previousVersion"> {
  /** Takes further fields from each object, for a caller that needs them. */
  readonly extract?: (object: JsonObject) => unknown;
}

/** A status that was not computed from an object, such as NotFound. */
export function syntheticStatus(status: Status, message: string): ObjectStatus {
  return { result: { status, message, basis: "kstatus" }, uid: "", token: "", owner: "", ignoresMutation: false };
}

export const NOT_FOUND = syntheticStatus("NotFound", NOT_FOUND_MESSAGE);

/** Which object a status is about, and whose it is. */
type Marks = Pick<ObjectStatus, "uid" | "token" | "owner" | "ignoresMutation" | "extra">;

/** Never throws: an error, such as the stack overflow that a deeply nested spec causes, makes the object Unknown. */
export function observe(object: JsonObject, previous: ObjectStatus | undefined, options: ObserveOptions): ObjectStatus {
  const metadata = asObject(object.metadata);
  const annotations = asObject(metadata.annotations);
  const marks = {
    uid: asString(metadata.uid),
    token: tokens(asString(annotations[TOKEN])),
    owner: owners(asString(annotations[OWNING_INVENTORY])),
    ignoresMutation: annotations[MUTATION] === "ignore",
    extra: previous?.extra,
  };
  try {
    marks.extra = options.extract?.(object);
    return judge(object, marks, previous, options);
  } catch (error) {
    return unjudged(marks, error);
  }
}

/** The status of an object whose handling has thrown. */
export function unjudged({ uid, token, owner, ignoresMutation, extra }: Marks, error: unknown): ObjectStatus {
  return { result: cannotBeJudged(error), uid, token, owner, ignoresMutation, extra };
}

function judge(
  object: JsonObject,
  marks: Marks,
  previous: ObjectStatus | undefined,
  options: ObserveOptions,
): ObjectStatus {
  const { uid, token, owner, ignoresMutation, extra } = marks;
  const earlier = previous?.uid === uid ? previous : undefined;
  const result = compute(object, { previousVersion: earlier?.result.previousVersion, ...options });
  const isUnhealthy = result.status === "InProgress" || result.status === "Failed";
  // Most objects of a large inventory are ConfigMaps and the like, which are kept as small as they can be.
  const type = groupKindOf(object);
  const isPlain = object.spec === undefined && object.status === undefined && isBuiltInGroup(type.group);
  if (isPlain && !isUnhealthy && !options.extract) {
    return { result, uid, token, owner, ignoresMutation };
  }

  const { now } = options;
  const history = changeHistoryOf(object, {
    earlier: earlier?.history,
    created: previous !== undefined && !earlier,
    token,
    tokenChanged: token !== earlier?.token,
    isWorkload: isWorkloadKind(kindKey(type)),
    now,
  });
  const sameTemplate = history.templateHash === earlier?.history?.templateHash;
  const workload = workloadOf(object, sameTemplate ? earlier.workload : undefined);
  const canary = canaryOf(object, earlier?.canary, now);
  const unhealthy = isUnhealthy ? unhealthyDetailOf(object, result, earlier?.unhealthy, now) : undefined;
  const annotation = asObject(asObject(object.metadata).annotations)[FAIL_AFTER_ANNOTATION];
  const hasPods = workload !== undefined || !isBuiltInGroup(type.group);
  const failAfter = annotation === undefined || !hasPods ? undefined : asString(annotation);
  return { result, uid, token, owner, ignoresMutation, unhealthy, history, workload, failAfter, canary, extra };
}

/** The status of an object that does not exist, given its last status if it had one. */
export function absence(last: ObjectStatus | undefined): ObjectStatus {
  if (!last) return NOT_FOUND;
  const { uid, result, extra } = last;
  return uid === "" ? last : { ...NOT_FOUND, gone: { uid, expired: result.expiring === true }, extra };
}

/** The status with another result, for the same version of the object. */
export function withResult(objectStatus: ObjectStatus, result: Result): ObjectStatus {
  const unhealthy = result.status === "Current" ? undefined : objectStatus.unhealthy;
  return {
    ...objectStatus,
    unhealthy,
    result: { ...result, previousVersion: result.previousVersion ?? objectStatus.result.previousVersion },
  };
}

/** Whether two statuses agree on everything that a condition or a group's status is made from. */
export function sameObjectStatus(a: ObjectStatus | undefined, b: ObjectStatus): boolean {
  if (!a || a === b) return a === b;
  const [x, y] = [a.result, b.result];
  return (
    a.uid === b.uid &&
    a.gone?.expired === b.gone?.expired &&
    a.token === b.token &&
    a.owner === b.owner &&
    a.ignoresMutation === b.ignoresMutation &&
    a.unhealthy?.since === b.unhealthy?.since &&
    a.history === b.history &&
    a.failAfter === b.failAfter &&
    a.canary?.takenUpAt === b.canary?.takenUpAt &&
    x.status === y.status &&
    x.message === y.message &&
    x.basis === y.basis &&
    x.expiring === y.expiring &&
    isDeepStrictEqual(x.conditions, y.conditions) &&
    isDeepStrictEqual(a.extra, b.extra)
  );
}

function unhealthyDetailOf(
  object: JsonObject,
  result: Result,
  earlier: UnhealthyDetail | undefined,
  now: number,
): UnhealthyDetail {
  const content = JSON.stringify([asObject(object.metadata).uid, object.spec]);
  const spec = createHash("sha256").update(content).digest("hex").slice(0, 8);
  return { spec, since: earlier?.spec === spec ? earlier.since : now, failedAt: failedAtOf(object, result) };
}

/** The time of the condition that decided the failure. If another field decided it, that of the newest condition. */
function failedAtOf(object: JsonObject, result: Result): number | undefined {
  const failure = [result, result.next?.result].find((each) => each?.status === "Failed");
  if (!failure) return undefined;
  const conditions = conditionsOf(object);
  const deciding = conditions.filter(({ type }) => conditionField(asString(type)) === failure.field);
  const times = (deciding.length > 0 ? deciding : conditions).map((each) => asTime(each.lastTransitionTime) ?? 0);
  return times.reduce((latest, time) => Math.max(latest, time), 0) || undefined;
}

/** Consecutive objects mostly have the same commit and inventory, so they share one copy of the string to save memory. */
function sharing(): (text: string) => string {
  let last = "";
  return (text) => (text === last ? last : (last = text));
}

const tokens = sharing();
const owners = sharing();
