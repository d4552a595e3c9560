// What the page can ask about one object. Only the fields named here leave the server, and never the object itself.
import { faultOf, type ObjectReference } from "../../configsync/reference.ts";
import { containersOf, type Container } from "../../inventory/diagnosis/containers.ts";
import { eventSummaryOf } from "../../inventory/diagnosis/events.ts";
import { compute } from "../../kstatus/compute.ts";
import { conditionsOf, readCondition } from "../../kstatus/conditions.ts";
import { kindKey } from "../../kstatus/identity.ts";
import { hasCode } from "../../kube/errors.ts";
import { list } from "../../kube/list.ts";
import { EVENTS, fieldSelector, nameSelector, withType, type Resource } from "../../kube/resource.ts";
import { crdNameOf } from "../../kube/schema.ts";
import { readLog } from "../../reading/read-logs.ts";
import { messageOf, UserError } from "../../util/errors.ts";
import { asNumber, asObject, asTime, type JsonObject } from "../../util/json.ts";
import { plainLine, truncate } from "../../util/text.ts";
import type { CrashLog, ObjectDetails, ObjectState, Readable, TreeNode, Warning } from "../protocol.ts";
import type { ClusterReader } from "./cluster-reader.ts";

const TIMEOUT = 10_000;
const CONDITIONS_SENT = 50;
const WARNINGS_SENT = 20;
const MESSAGE_LIMIT = 2000;
const LOG_LINES = 50;

/** Never rejects: each part says why it could not be read. */
export async function readDetails(reader: ClusterReader, reference: ObjectReference): Promise<ObjectDetails> {
  const fault = faultOf(reference);
  if (fault) return { object: { error: `It cannot exist: ${fault}.` }, warnings: { value: [] } };
  const signal = AbortSignal.timeout(TIMEOUT);
  const [object, warnings] = await Promise.all([
    attempt(readState(reader, reference, signal), signal),
    attempt(readWarnings(reader, reference, signal), signal),
  ]);
  return { object, warnings };
}

export async function readCrashLog({ api }: ClusterReader, { crashed }: TreeNode): Promise<CrashLog> {
  if (!crashed) return { lines: [], error: "none of its containers has crashed" };
  const { lines, error } = await readLog(api, crashed, LOG_LINES);
  return { lines: lines.map(plainLine), error };
}

async function attempt<T>(read: Promise<T>, signal: AbortSignal): Promise<Readable<T>> {
  try {
    return { value: await read };
  } catch (error) {
    if (error instanceof UserError) return { error: error.message };
    return { error: `It cannot be read: ${signal.aborted ? `no answer in ${TIMEOUT / 1000}s` : messageOf(error)}` };
  }
}

async function readState(reader: ClusterReader, reference: ObjectReference, signal: AbortSignal): Promise<ObjectState> {
  const { group, kind, name } = reference;
  // Its annotations may hold a copy of its data, so not even its metadata is read.
  if (kindKey(reference) === "Secret") throw new UserError("A Secret has no conditions, and its data is never shown.");
  const resource = await reader.discovery.find(group, kind, { signal });
  if (resource.namespaced && !reference.namespace) throw new UserError("It cannot exist: it has no namespace.");
  const [object] = await listOrExplain(
    reader,
    resource,
    reference.namespace,
    nameSelector(name),
    signal,
    (each) => each,
  );
  if (!object) throw new UserError("It does not exist in the cluster.");

  const { basis, field } = compute(withType(object, resource), {
    ...reader.statusOptions,
    now: reader.api.clock.now(),
  });
  return {
    ...{ basis, field },
    conditions: conditionsOf(object)
      .slice(0, CONDITIONS_SENT)
      .map((entry) => {
        const condition = readCondition(entry);
        const message = truncate(condition.message, MESSAGE_LIMIT);
        return { ...condition, message, since: asTime(entry.lastTransitionTime) };
      }),
    containers: (kindKey(reference) === "Pod" ? containersOf(object) : []).map((container) => ({
      ...{ name: container.name, image: container.image },
      state: describeContainer(container),
      restarts: container.restartCount,
    })),
  };
}

function describeContainer({ completed, ready, running, waiting }: Container): string {
  if (completed) return "completed";
  if (running) return ready ? "ready" : "running, not ready";
  return waiting.reason || "stopped";
}

/** Newest first. */
async function readWarnings(
  reader: ClusterReader,
  { kind, namespace, name }: ObjectReference,
  signal: AbortSignal,
): Promise<Warning[]> {
  const selector = fieldSelector({ type: "Warning", "involvedObject.kind": kind, "involvedObject.name": name });
  // The Events of a cluster-scoped object are kept in the default namespace.
  const warnings = await listOrExplain(reader, EVENTS, namespace || "default", selector, signal, (event) => {
    const { reason, message, lastSeen } = eventSummaryOf(event);
    return { reason, message, lastSeen, count: asNumber(asObject(event.series).count ?? event.count) ?? 1 };
  });
  return warnings.sort((a, b) => b.lastSeen - a.lastSeen).slice(0, WARNINGS_SENT);
}

/** One object is listed too, since the readers' roles allow list and not get. */
async function listOrExplain<T>(
  { api }: ClusterReader,
  resource: Resource,
  namespace: string,
  selector: string,
  signal: AbortSignal,
  transform: (object: JsonObject) => T,
): Promise<T[]> {
  try {
    return (await list(api, resource, { namespace, fieldSelector: selector }, transform, signal)).items;
  } catch (error) {
    if (!hasCode(error, 403)) throw error;
    const where = resource.namespaced ? ` in ${namespace}` : "";
    throw new UserError(`Ask for list on ${crdNameOf(resource)}${where} to see this.`);
  }
}
