// Reads the logs of crashed containers for `--logs` and the page. The controller never does this.
import type { ContainerLog, LogLookup } from "../engine/report/document.ts";
import { problemsOf, worstFirst, type SyncReport } from "../engine/report/sync-report.ts";
import type { Api } from "../kube/api.ts";
import { hasCode } from "../kube/errors.ts";
import { pathOf, PODS } from "../kube/resource.ts";
import { monotonicNow } from "../util/clock.ts";
import { messageOf } from "../util/errors.ts";
import { asObject, asObjects } from "../util/json.ts";
import { abridge, truncate } from "../util/text.ts";
import { LATE, until } from "../util/until.ts";

/** For each context. The logs are read in parallel, so the timeout is for all of them. */
const MAX_CONTAINERS = 10;
const TIMEOUT_SECONDS = 5;
const MAX_BYTES = 1024 * 1024;
const LINE_LIMIT = 2000;
const ERROR_LIMIT = 300;

/** The kubelet sends this in place of the log, with status 200, if the container has been removed. */
const REMOVED = /^unable to retrieve container logs for \S+$/i;

interface Container {
  readonly namespace: string;
  readonly pod: string;
  readonly container: string;
}

type Excerpt = Pick<ContainerLog, "lines" | "error">;

/** Reads the last lines of each container whose crash is in the way. Never rejects: a failure is that log's error. */
export async function readLogs(api: Api, reports: readonly SyncReport[], count: number): Promise<LogLookup> {
  const problems = reports.flatMap((report) => problemsOf(report.objects())).sort(worstFirst);
  const containers = new Map(problems.flatMap((row) => row.crashed ?? []).map((each) => [keyOf(each), each]));
  const reads = [...containers].map(async ([key, source], index): Promise<[string, ContainerLog]> => {
    const excerpt =
      index < MAX_CONTAINERS
        ? await readLog(api, source, count)
        : failure(`not read, since --logs reads at most ${MAX_CONTAINERS} containers`);
    return [key, { pod: source.pod, container: source.container, ...excerpt }];
  });
  const logs = new Map(await Promise.all(reads));
  return (row) => {
    const source = row.rank === undefined ? undefined : row.crashed;
    return source && logs.get(keyOf(source));
  };
}

function keyOf({ namespace, pod, container }: Container): string {
  return `${namespace}/${pod}/${container}`;
}

function failure(error: string): Excerpt {
  return { lines: [], error };
}

/** The last lines of one container's last crash. Never rejects. */
export async function readLog(api: Api, source: Container, count: number): Promise<Excerpt> {
  try {
    const excerpt = await until(monotonicNow() + TIMEOUT_SECONDS * 1000, readLastCrash(api, source, count));
    return excerpt === LATE ? failure(`no answer in ${TIMEOUT_SECONDS}s`) : excerpt;
  } catch (error) {
    if (hasCode(error, 403)) return failure(`forbidden; ask for get on pods/log in namespace ${source.namespace}`);
    return failure(`cannot be read: ${abridge(messageOf(error), ERROR_LIMIT)}`);
  }
}

/** The run that crashed is the current one until the container is restarted, and the previous one after that. */
async function readLastCrash(api: Api, source: Container, count: number): Promise<Excerpt> {
  const state = await stateOf(api, source);
  if (state !== undefined) return readRun(api, source, count, state === "running");
  // The state is unknown. A container that was never restarted has no previous run, for which the answer is 400.
  const previous = await readRun(api, source, count, true).catch((error: unknown) => {
    if (!hasCode(error, 400)) throw error;
  });
  return previous?.lines.length ? previous : readRun(api, source, count, false);
}

/** Undefined if the Pod cannot be read. A user may have the right to its log alone. */
async function stateOf(api: Api, { namespace, pod, container }: Container): Promise<"running" | "down" | undefined> {
  const object = await api.request({ path: pathOf(PODS, namespace, pod) }).catch(() => undefined);
  const { initContainerStatuses, containerStatuses } = asObject(object?.status);
  const statuses = [...asObjects(initContainerStatuses), ...asObjects(containerStatuses)];
  const status = statuses.find(({ name }) => name === container);
  return status && (asObject(status.state).running ? "running" : "down");
}

async function readRun(api: Api, source: Container, count: number, previous: boolean): Promise<Excerpt> {
  const { namespace, pod, container } = source;
  const lines: string[] = [];
  const request = {
    path: pathOf(PODS, namespace, pod, "log"),
    query: { container, previous: String(previous), tailLines: String(count), limitBytes: String(MAX_BYTES) },
    accept: "application/json, */*",
    textLimit: MAX_BYTES,
  };
  await api.stream(request, { opened: () => {}, line: (text) => lines.push(text) });
  if (lines.length === 1 && REMOVED.test(lines[0] ?? "")) return failure("the node no longer has it");
  // The limit cuts the end of the lines that were asked for.
  const cut = Buffer.byteLength(lines.join("\n")) + 1 >= MAX_BYTES;
  return {
    lines: lines.slice(-count).map((line) => truncate(line, LINE_LIMIT)),
    error: cut ? "it is cut at 1 MiB, so its end is missing; ask for fewer lines" : null,
  };
}
