import { createHash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { judge, type JudgeOptions } from "../../kstatus/judge.ts";
import type { Judgement, Status } from "../../kstatus/verdict.ts";
import { asObject, asString, type JsonObject } from "../../util/json.ts";
import { workloadOf, type Workload } from "../causes/workload.ts";
import { MUTATION, OWNING_INVENTORY, TOKEN } from "../names.ts";

/** All that is kept of an object. */
export interface Observation {
  readonly judgement: Judgement;
  /** Empty if the object is absent or cannot be seen. */
  readonly uid: string;
  /** The commit that it was last applied for, if it says. */
  readonly token: string;
  /** The inventory that it says it belongs to. */
  readonly owner: string;
  readonly ignoresMutation: boolean;
  /** Set while the object is InProgress or Failed. */
  readonly trouble?: Trouble;
  /** For an absent object that we had seen: its uid, and whether it had done its work and was removed for that. */
  readonly gone?: { readonly uid: string; readonly expired: boolean };
  /** What `ObserveOptions.extract` took from the object. */
  readonly extra?: unknown;
}

export interface Trouble {
  /** A short hash of the object's identity and spec. Generations will not do: a Deployment's moves with its token. */
  readonly spec: string;
  /** Since when the object has had this spec without being Current. */
  readonly since: number;
  readonly workload: Workload | undefined;
  /** What its Pods say is wrong. */
  readonly cause?: string;
}

export interface ObserveOptions extends Omit<JudgeOptions, "memory"> {
  /** Takes further fields from each object, for a caller that needs them. */
  readonly extract?: (object: JsonObject) => unknown;
}

/** An observation that rests on no object. */
export function without(status: Status, message: string): Observation {
  return { judgement: { status, message, basis: "kstatus" }, uid: "", token: "", owner: "", ignoresMutation: false };
}

const ABSENT = without("NotFound", "not found");

export function observe(object: JsonObject, previous: Observation | undefined, options: ObserveOptions): Observation {
  const metadata = asObject(object.metadata);
  const annotations = asObject(metadata.annotations);
  const uid = asString(metadata.uid);
  const earlier = previous?.uid === uid ? previous : undefined;
  const judgement = judge(object, { ...options, memory: earlier?.judgement.memory });
  const observation: Observation = {
    judgement,
    uid,
    token: tokens(asString(annotations[TOKEN])),
    owner: owners(asString(annotations[OWNING_INVENTORY])),
    ignoresMutation: annotations[MUTATION] === "ignore",
  };
  const troubled = judgement.status === "InProgress" || judgement.status === "Failed";
  if (!troubled && !options.extract) return observation;
  const trouble = troubled ? troubleOf(object, earlier?.trouble, options.now) : undefined;
  return { ...observation, trouble, extra: options.extract?.(object) };
}

/** What is known of an object that is not there, given the last that was seen of it. */
export function absence(last: Observation | undefined): Observation {
  if (!last) return ABSENT;
  const { uid, judgement, extra } = last;
  return uid === "" ? last : { ...ABSENT, gone: { uid, expired: judgement.expiring === true }, extra };
}

/** The observation with another verdict for the same version of the object. */
export function rejudged(observation: Observation, judgement: Judgement): Observation {
  const trouble = judgement.status === "Current" ? undefined : observation.trouble;
  return {
    ...observation,
    trouble,
    judgement: { ...judgement, memory: judgement.memory ?? observation.judgement.memory },
  };
}

/** Whether an update changed nothing that a status is made from. */
export function sameObservation(a: Observation | undefined, b: Observation): boolean {
  if (!a || a === b) return a === b;
  const [x, y] = [a.judgement, b.judgement];
  return (
    a.uid === b.uid &&
    a.gone?.expired === b.gone?.expired &&
    a.token === b.token &&
    a.owner === b.owner &&
    a.ignoresMutation === b.ignoresMutation &&
    a.trouble?.since === b.trouble?.since &&
    a.trouble?.cause === b.trouble?.cause &&
    x.status === y.status &&
    x.message === y.message &&
    x.basis === y.basis &&
    x.expiring === y.expiring &&
    isDeepStrictEqual(x.conditions, y.conditions) &&
    isDeepStrictEqual(a.extra, b.extra)
  );
}

/** The verdict's message, and the cause if one was found. */
export function explanationOf({ judgement, trouble }: Observation): string {
  return [judgement.message, trouble?.cause].filter(Boolean).join("; ");
}

function troubleOf(object: JsonObject, earlier: Trouble | undefined, now: number): Trouble {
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
