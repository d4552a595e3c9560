// Reads the statuses of a Pod's containers, as the kubelet writes them.
import { parseDuration } from "../../util/duration.ts";
import { asNumber, asObject, asObjects, asString, asTime, type JsonObject } from "../../util/json.ts";
import { causeOf, type Cause } from "./cause.ts";

export interface Container {
  readonly name: string;
  readonly image: string;
  /** True for a sidecar too. */
  readonly init: boolean;
  readonly ready: boolean;
  /** Whether it has ended as it was meant to, and will not run again. */
  readonly completed: boolean;
  readonly restartCount: number;
  readonly running: boolean;
  /** When its present run began, or its last one if it is not running. */
  readonly startedAt: number | undefined;
  /** Both are empty unless it is waiting. */
  readonly waiting: { readonly reason: string; readonly message: string };
  /** Whether it has crashed and has not been started again yet. */
  readonly down: boolean;
  /** How its last run ended. Empty if none has. */
  readonly lastExit: Readonly<JsonObject>;
}

/** After a run this long, the kubelet forgets a container's earlier crashes and starts its back-off over. */
const BACKOFF_RESET = 600_000;

/** Init containers first, in the order in which they start. */
export function containersOf(pod: JsonObject): Container[] {
  const [spec, status] = [asObject(pod.spec), asObject(pod.status)];
  const sidecars = asObjects(spec.initContainers).filter(({ restartPolicy }) => restartPolicy === "Always");
  const keepsRunning = (spec.restartPolicy ?? "Always") === "Always";
  return [
    ...asObjects(status.initContainerStatuses).map((entry) =>
      containerOf(
        entry,
        true,
        sidecars.some(({ name }) => name === entry.name),
      ),
    ),
    ...asObjects(status.containerStatuses).map((entry) => containerOf(entry, false, keepsRunning)),
  ];
}

function containerOf(status: JsonObject, init: boolean, keepsRunning: boolean): Container {
  const { running, terminated, waiting } = asObject(status.state);
  const reason = asString(asObject(waiting).reason);
  const lastExit = asObject(terminated ?? asObject(status.lastState).terminated);
  const backingOff = reason === "CrashLoopBackOff" || reason === "RunContainerError";
  // Exit code 0 is a crash only for a container that is meant to keep running.
  const completed = !keepsRunning && !backingOff && !running && lastExit.exitCode === 0;
  return {
    name: asString(status.name),
    image: asString(status.image),
    init,
    ready: status.ready === true,
    completed,
    restartCount: asNumber(status.restartCount) ?? 0,
    running: Boolean(running),
    startedAt: asTime(asObject(running ?? lastExit).startedAt),
    waiting: { reason, message: asString(asObject(waiting).message) },
    down: backingOff || (Boolean(terminated) && !completed),
    lastExit,
  };
}

/** Whether it has crashed twice or more. `restartCount` goes up when the next run starts, and not at the crash. */
export function isCrashLooping({ completed, restartCount, down, lastExit }: Container): boolean {
  return !completed && restartCount + Number(down) >= 2 && lengthOf(lastExit) < BACKOFF_RESET;
}

/** Undefined for a container that has never crashed. */
export function crashOf(container: Container, restarts: boolean, pod: Cause["object"]): Cause | undefined {
  const { name, init, completed, down, lastExit } = container;
  const code = asNumber(lastExit.exitCode);
  if (completed || (code === undefined && !down)) return undefined;
  const who = `${init ? "init container" : "container"} ${name}`;
  const what = code === undefined ? "keeps stopping" : `stopped with exit code ${code}`;
  const cause =
    lastExit.reason === "OOMKilled"
      ? causeOf("OOMKilled", `${who} ran out of memory (exit code ${code})`, pod)
      : causeOf(restarts ? "CrashLoopBackOff" : "Error", `${who} ${what}`, pod);
  return { ...cause, crashedContainer: name };
}

/**
 * A time by which a container was crash-looping, by its own timestamps. The kubelet's message gives the present
 * back-off, and the one before the last run was at least half as long. `shortRun` is too short to count as being up.
 */
export function crashLoopingBy({ lastExit, waiting }: Container, shortRun: number): number | undefined {
  const backoff = parseDuration(/^back-off (\S+)/i.exec(waiting.message)?.[1] ?? "") ?? 0;
  const startedAt = asTime(lastExit.startedAt);
  // The first back-off, of 10 s, follows a restart that had none.
  if (backoff > 10_000 && startedAt && lengthOf(lastExit) < shortRun) return startedAt - backoff / 2;
  return asTime(lastExit.finishedAt);
}

/** A container that could not be started has 1970 as its start. */
function lengthOf({ startedAt, finishedAt }: Readonly<JsonObject>): number {
  const [start, end] = [asTime(startedAt), asTime(finishedAt)];
  return start && end ? end - start : 0;
}
