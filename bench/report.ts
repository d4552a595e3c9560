// The results as the Markdown that docs/performance.md holds.
import { format } from "prettier";
import type { Figures, Results } from "./run.ts";
import type { Target } from "./targets.ts";
import type { Spread } from "./usage.ts";
import type { Row, Waits } from "./verdicts.ts";

type Cell = string | number | undefined;

function figure(value: Cell): string {
  if (typeof value === "string") return value;
  if (value === undefined || !Number.isFinite(value)) return "–";
  return value >= 100 ? Math.round(value).toLocaleString("en") : String(Number(value.toPrecision(3)));
}

/** A table whose first `labels` columns are text. Empty if it has no rows. */
function table(header: readonly string[], labels: number, rows: readonly Cell[][]): string {
  const rule = header.map((_, index) => (index < labels ? "---" : "--:"));
  return rows.length === 0 ? "" : [header, rule, ...rows].map((row) => `|${row.map(figure).join("|")}|`).join("\n");
}

const spread = (times?: Spread): Cell => times && `${figure(times.median)} / ${figure(times.p99)}`;

const COLUMNS: Record<string, Record<string, (figures: Figures) => Cell>> = {
  "Cold start": {
    seconds: ({ coldStart }) => `${coldStart.unfinished ? "over " : ""}${figure(coldStart.seconds)}`,
    "last condition, s": ({ coldStart }) => coldStart.conditionSeconds,
    "its floor, s": ({ coldStartFloorSeconds }) => coldStartFloorSeconds,
    "CPU, s": ({ coldStart }) => coldStart.cpuSeconds,
    "server's CPU, s": ({ coldStart }) => coldStart.serverCpuSeconds,
    reads: ({ coldStart }) => coldStart.reads,
    "status writes": ({ coldStart }) => coldStart.statusWrites,
    Events: ({ coldStart }) => coldStart.events,
  },
  "From a change to its status, in ms (median / 99th percentile)": {
    "group status": ({ latency }) => spread(latency?.groupMs),
    "its floor": ({ floor }) => floor?.groupMs.median,
    Stabilizing: ({ latency }) => spread(latency?.conditionMs),
    "its floor ": ({ floor }) => floor?.conditionMs.median,
    samples: ({ latency }) => latency?.groupMs.samples,
  },
  "Churn, rest and memory": {
    "churn CPU, s": ({ churn }) => churn?.cpuSeconds,
    "churn writes": ({ churn }) => churn?.writes,
    "at rest, millicores": ({ restMillicores }) => restMillicores,
    "peak memory, MiB": ({ peakMiB }) => peakMiB,
  },
};

function workloadTable({ workloads }: Results, columns: (typeof COLUMNS)[string]): string {
  const rows = Object.entries(workloads).flatMap(([name, { stabilizer, sidecar, stock }]) =>
    Object.entries({ stabilizer, sidecar, stock }).flatMap(([who, figures]) => {
      const cells = figures ? Object.values(columns).map((read) => read(figures)) : [];
      return cells.some((cell) => cell !== undefined) ? [[name, who, ...cells]] : [];
    }),
  );
  return table(["workload", "program", ...Object.keys(columns)], 2, rows);
}

function otherTable({ bareNodeMiB, help, status, rollout, workloads }: Results): string {
  const { commit } = workloads.sharded?.stabilizer ?? {};
  const rows: Cell[][] = [
    ["bare Node, peak MiB", bareNodeMiB],
    ["bare Node's start, ms", help?.nodeMs],
    ["`stabilizer --help`, ms", help?.helpMs],
    ["`stabilizer status` on fleet, ms", status?.statusMs],
    ["`stabilizer status -o table` on fleet, ms", status?.tableMs],
    ["the same with `--check`, ms", status?.checkedTableMs],
    ["`nomos status` on fleet, ms", status?.nomosMs],
    ["the server's time for the lists of syncs and groups, ms", status?.listsMs],
    ["fleet: reads of a cold start just after a rollout", workloads.fleet?.stabilizer.readsAfterRollout],
    ["sharded: the client's two calls for a commit, s", commit?.callSeconds],
    ["sharded: from the end of that apply to Succeeded, s", commit?.succeededSeconds],
    ["rollout: changes of health", rollout?.changes],
    ["rollout: writes of the group", rollout?.groupWrites],
  ];
  const measured = rows.filter(([, value]) => value !== undefined);
  return table(["what", "figure"], 1, measured);
}

function podsTable({ pods = [] }: Results): string {
  const header = ["workloads of 10 Pods", "seconds", "reads", "CPU, s", "at rest, MiB", "peak, MiB"];
  const rows = pods.map((row) => [row.workloads, row.seconds, row.reads, row.cpuSeconds, row.restMiB, row.peakMiB]);
  return table(header, 0, rows);
}

function gateTable({ gate = {} }: Results): string {
  const rows = Object.entries(gate).map(([form, { peakMiB, lagMs, watches }]) => [form, peakMiB, lagMs, watches]);
  return table(["verdicts", "peak memory, MiB", "last apply to exit, ms", "watches"], 1, rows);
}

function pageTable({ page = {} }: Results): string {
  const rows = Object.entries(page).flatMap(([name, origins]) =>
    Object.entries(origins).map(([origin, figures]) => [
      ...[name, origin, figures.startSeconds, figures.usableMs],
      `${figure(figures.changeMs.median)} / ${figure(figures.slowestChangeMs)}`,
      ...[figures.longestTaskMs || "under 50", figures.peakMiB],
    ]),
  );
  const times = ["start, s", "usable, ms", "a change, ms (median / slowest)", "longest task, ms"];
  return table(["workload", "verdicts", ...times, "command's memory, MiB"], 2, rows);
}

function verdictsTable({ verdicts }: Results): string {
  if (!verdicts) return "";
  const { failing, slow, mending, good, baseline } = verdicts;
  const rows = [
    ...failing,
    ...slow,
    ...mending,
    good,
    ...(baseline ? [{ ...baseline, name: "the same, baseline" }] : []),
  ];
  const cells = ({ codes, medianSeconds, slowestSeconds }: Waits): Cell[] => [
    Object.entries(codes)
      .map(([code, count]) => `${code} (${count}×)`)
      .join(", "),
    `${figure(medianSeconds)} / ${figure(slowestSeconds)}`,
  ];
  const line = (row: Row): Cell[] => [row.name, ...cells(row.live), ...cells(row.published), row.failedPublished];
  const header = ["commit", "live: exit", "seconds", "published: exit", "seconds", "runs with Failed"];
  return table(header, 1, rows.map(line));
}

function neighboursTable({ neighbours = [] }: Results): string {
  const header = ["neighbour", "start, CPU s", "change, CPU s", "other tenant, ms"];
  const rows = neighbours.map((row) => [
    ...[row.name, row.startCpu, row.changeCpu, row.otherTenantMs],
    ...[row.longestStallMs, row.longestTurnCpuMs, row.peakMiB],
  ]);
  return table([...header, "longest stall, ms", "its CPU, ms", "peak memory, MiB"], 1, rows);
}

function causesTable({ causes }: Results): string {
  if (!causes) return "";
  return table(["a tenant's cause, slowest s", "alone", "beside 300 stuck Deployments"], 1, [
    ["a missing volume", causes.aloneSeconds, causes.besideSeconds],
  ]);
}

function ownersTable({ owners }: Results): string {
  if (!owners) return "";
  const header = ["custom resources", "apply to Succeeded, slowest ms", "reads", "CPU, s", "longest stall, ms"];
  const rows = Object.entries(owners).map(([name, figures]) => {
    const { succeededMs, reads, cpuSeconds, longestStallMs, peakMiB } = figures;
    return [name, succeededMs, reads, cpuSeconds, longestStallMs, peakMiB];
  });
  return table([...header, "peak memory, MiB"], 1, rows);
}

function notificationsTable({ notifications }: Results): string {
  if (!notifications) return "";
  const labels = {
    conditionMs: "one failure to its condition, median ms",
    webhookMs: "to the webhook, median ms",
    allConditionsSeconds: "500 failures to the last condition, s",
    allWebhooksSeconds: "to the last webhook, s",
    allChatSeconds: "to the last chat message, s",
    chatMessages: "chat messages",
    peakMiB: "peak memory, MiB",
  };
  const keys = Object.keys(labels) as (keyof typeof labels)[];
  const rows = keys.map((key) => [labels[key], notifications.without[key], notifications.with[key]]);
  return table(["", "history alone", "with `--notify`"], 1, rows);
}

function leakTable({ leak }: Results): string {
  if (!leak) return "";
  const readings = [leak.before, leak.halfway, leak.after];
  return table([`${figure(leak.minutes)} minutes, ${leak.commits} commits`, "start", "halfway", "end"], 1, [
    ["heap, MiB", ...readings.map(({ heapMiB }) => heapMiB)],
    ["open watches", ...readings.map(({ watches }) => watches)],
  ]);
}

/** One row for each target, with a column for each workload if it is judged on several. */
function targetTables(targets: readonly Target[]): string {
  const limitOf = ({ relation, limit }: Target): string => `${relation} ${limit}`;
  const valueOf = (found?: Target): Cell => found && (found.met ? found.value : `**${figure(found.value)}, missed**`);
  const [shared, single] = [targets.filter(({ workload }) => workload), targets.filter(({ workload }) => !workload)];
  const workloads = [...new Set(shared.map(({ workload }) => workload!))];
  const rows = [...new Set(shared.map(({ target }) => target))].map((name) => {
    const row = shared.filter(({ target }) => target === name);
    const limits = [...new Set(row.map(limitOf))].join(", ");
    return [name, limits, ...workloads.map((each) => valueOf(row.find(({ workload }) => workload === each)))];
  });
  const others = single.map((each) => [each.target, limitOf(each), valueOf(each)]);
  return [table(["target", "limit", ...workloads], 2, rows), table(["target", "limit", "result"], 2, others)].join(
    "\n\n",
  );
}

export function report(results: Results, targets: readonly Target[]): Promise<string> {
  const { cpu, cores, node, crds } = results.machine;
  const sections = [
    ["Targets", targetTables(targets)],
    ...Object.entries(COLUMNS).map(([title, columns]) => [title, workloadTable(results, columns)]),
    ["Commands and the rollout", otherTable(results)],
    ["A rollout among 20,000 other Pods", podsTable(results)],
    ["`wait --all` over a fleet", gateTable(results)],
    ["The web page", pageTable(results)],
    ["From a push to the exit of `wait` (median / slowest)", verdictsTable(results)],
    ["Beside a costly neighbour", neighboursTable(results)],
    ["From a push to its cause", causesTable(results)],
    ["A commit to syncs of custom resources", ownersTable(results)],
    ["Notifications", notificationsTable(results)],
    ["Leak run", leakTable(results)],
  ].filter(([, content]) => content!.trim());
  const machine = `Measured on ${cores} cores of ${cpu}, with Node ${node} and ${crds === "upstream" ? "Config Sync's" : "the tests'"} CRDs.`;
  const text = [machine, ...sections.map(([title, content]) => `### ${title}\n\n${content}`)].join("\n\n");
  return format(text, { parser: "markdown" });
}
