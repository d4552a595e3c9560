import { createHash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { compute, type ComputeOptions } from "../../kstatus/compute.ts";
import type { Result, Status } from "../../kstatus/verdict.ts";
import { asObject, asString, type JsonObject } from "../../util/json.ts";
import { workloadOf, type Workload } from "../diagnosis/workload.ts";
import { MUTATION, OWNING_INVENTORY, TOKEN } from "../../configsync/names.ts";

/** All that is kept of an object. */
export interface ObjectStatus {
  readonly result: Result;
  /** Empty if the object is absent or cannot be seen. */
  readonly uid: string;
  /** The commit that it was last applied for, if it says. */
  readonly token: string;
  /** The inventory that it says it belongs to. */
  readonly owner: string;
  readonly ignoresMutation: boolean;
  /** Set while the object is InProgress or Failed. */
  readonly unhealthy?: UnhealthyDetail;
  /** For an absent object that we had seen: its uid, and whether it had done its work and was removed for that. */
  readonly gone?: { readonly uid: string; readonly expired: boolean };
  /** What `ObserveOptions.extract` took from the object. */
  readonly extra?: unknown;
}

export interface UnhealthyDetail {
  /** A short hash of the object's identity and spec. Generations will not do: a Deployment's moves with its token. */
  readonly spec: string;
  /** Since when the object has had this spec without being Current. */
  readonly since: number;
  readonly workload: Workload | undefined;
  /** What its Pods say is wrong. */
  readonly cause?: string;
}

export interface ObserveOptions extends Omit<ComputeOptions, "memory"> {
  /** Takes further fields from each object, for a caller that needs them. */
  readonly extract?: (object: JsonObject) => unknown;
}

/** An observation that rests on no object. */
export function syntheticStatus(status: Status, message: string): ObjectStatus {
  return { result: { status, message, basis: "kstatus" }, uid: "", token: "", owner: "", ignoresMutation: false };
}

const ABSENT = syntheticStatus("NotFound", "not found");

export function observe(object: JsonObject, previous: ObjectStatus | undefined, options: ObserveOptions): ObjectStatus {
  const metadata = asObject(object.metadata);
  const annotations = asObject(metadata.annotations);
  const uid = asString(metadata.uid);
  const earlier = previous?.uid === uid ? previous : undefined;
  const result = compute(object, { ...options, previousVersion: earlier?.result.previousVersion });
  const objectStatus: ObjectStatus = {
    result,
    uid,
    token: tokens(asString(annotations[TOKEN])),
    owner: owners(asString(annotations[OWNING_INVENTORY])),
    ignoresMutation: annotations[MUTATION] === "ignore",
  };
  const troubled = result.status === "InProgress" || result.status === "Failed";
  if (!troubled && !options.extract) return objectStatus;
  const unhealthy = troubled ? unhealthyDetailOf(object, earlier?.unhealthy, options.now) : undefined;
  return { ...objectStatus, unhealthy, extra: options.extract?.(object) };
}

/** What is known of an object that is not there, given the last that was seen of it. */
export function absence(last: ObjectStatus | undefined): ObjectStatus {
  if (!last) return ABSENT;
  const { uid, result, extra } = last;
  return uid === "" ? last : { ...ABSENT, gone: { uid, expired: result.expiring === true }, extra };
}

/** The observation with another verdict for the same version of the object. */
export function withResult(objectStatus: ObjectStatus, result: Result): ObjectStatus {
  const unhealthy = result.status === "Current" ? undefined : objectStatus.unhealthy;
  return {
    ...objectStatus,
    unhealthy,
    result: { ...result, previousVersion: result.previousVersion ?? objectStatus.result.previousVersion },
  };
}

/** Whether an update changed nothing that a status is made from. */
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
    a.unhealthy?.cause === b.unhealthy?.cause &&
    x.status === y.status &&
    x.message === y.message &&
    x.basis === y.basis &&
    x.expiring === y.expiring &&
    isDeepStrictEqual(x.conditions, y.conditions) &&
    isDeepStrictEqual(a.extra, b.extra)
  );
}

/** The verdict's message, and the cause if one was found. */
export function explanationOf({ result, unhealthy }: ObjectStatus): string {
  return [result.message, unhealthy?.cause].filter(Boolean).join("; ");
}

function unhealthyDetailOf(object: JsonObject, earlier: UnhealthyDetail | undefined, now: number): UnhealthyDetail {
  const content = JSON.stringify([asObject(object.metadata).uid, object.spec]);
  const spec = createHash("sha256").update(content).digest("hex").slice(0, 8);
  const workload = workloadOf(object);
  return earlier?.spec === spec ? { ...earlier, workload } : { spec, since: now, workload };
}

/** Objects come in runs with the same commit and inventory, and then share one copy of the text. */
function sharing(): (text: string) => string {
  let last = "";
  return (text) => (text === last ? last : (last = text));
}

const tokens = sharing();
const owners = sharing();
