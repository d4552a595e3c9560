import { asString, asTime, isObject, type JsonObject } from "../../util/json.ts";
import { conditionField } from "../conditions.ts";
import { sharedCurrent, until } from "../results.ts";
import type { Result } from "../verdict.ts";
import { strictList, strictString } from "./fields.ts";
import { failed, inProgress, type ObjectFields } from "./object-fields.ts";

/** How long a new Pod may be unschedulable before that is a failure. */
const SCHEDULE_WINDOW = 15_000;

const READY = sharedCurrent("kstatus", "ready", conditionField("Ready"));
const SUCCEEDED = sharedCurrent("kstatus", "completed", "status.phase");
const ENDED = sharedCurrent("kstatus", "ended without success", "status.phase");

export function pod(fields: ObjectFields): Result {
  const phase = asString(fields.status.phase);
  switch (phase) {
    case "Succeeded":
      return SUCCEEDED;
    case "Failed":
      return ENDED;
    case "Running":
      return running(fields);
    case "Pending":
      return pending(fields);
    case "":
      return inProgress("it has no phase yet", "status.phase");
    default:
      throw new Error(`its phase is ${phase}`);
  }
}

function running({ status, conditions }: ObjectFields): Result {
  if (conditions.some(({ type, status }) => type === "Ready" && status === "True")) return READY;
  const field = "status.containerStatuses";
  const looping = strictList(status.containerStatuses, field).flatMap(nameIfCrashLooping);
  if (looping.length > 0) return failed("ContainerCrashLooping", `CrashLoopBackOff: ${looping.join(", ")}`, field);
  return inProgress("running, but not ready", conditionField("Ready"));
}

function nameIfCrashLooping(entry: unknown): string[] {
  const container = mapping(entry);
  if (container.name === undefined) return [];
  const name = strictString(container.name, "a container's name");
  if (container.state === undefined) return [];
  const { waiting } = mapping(container.state);
  if (waiting === undefined) return [];
  return strictString(mapping(waiting).reason, "a container's reason") === "CrashLoopBackOff" ? [name] : [];
}

function mapping(value: unknown): JsonObject {
  if (!isObject(value)) throw new Error("status.containerStatuses is malformed");
  return value;
}

function pending({ metadata, conditions, now }: ObjectFields): Result {
  const unscheduled = conditions.find(({ type, status }) => type === "PodScheduled" && status === "False");
  if (unscheduled?.reason !== "Unschedulable") return inProgress("pending", "status.phase");
  const field = conditionField("PodScheduled");
  const message = `Unschedulable${unscheduled.message && `: ${unscheduled.message}`}`;
  const created = asTime(metadata.creationTimestamp) ?? -Infinity;
  return until(created + SCHEDULE_WINDOW, now, inProgress(message, field), failed("PodUnschedulable", message, field));
}
