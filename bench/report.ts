// The results as text.
import type { Comparison, Figures, Results } from "./run.ts";
import type { Target } from "./targets.ts";

const ROWS: Record<string, (figures: Figures) => number | undefined> = {
  "cold start, s": ({ coldStart }) => coldStart.seconds,
  "  CPU, s": ({ coldStart }) => coldStart.cpuSeconds,
  "  reads": ({ coldStart }) => coldStart.reads,
  "  writes": ({ coldStart }) => coldStart.writes,
  "change to group status, median ms": ({ latency }) => latency?.groupMs.median,
  "  99th percentile": ({ latency }) => latency?.groupMs.p99,
  "  samples": ({ latency }) => latency?.groupMs.samples,
  "  floor": ({ floor }) => floor?.groupMs.median,
  "change to Stabilizing, median ms": ({ latency }) => latency?.conditionMs?.median,
  "  99th percentile ": ({ latency }) => latency?.conditionMs?.p99,
  "  floor ": ({ floor }) => floor?.conditionMs.median,
  "churn, CPU s": ({ churn }) => churn?.cpuSeconds,
  "  writes ": ({ churn }) => churn?.writes,
  "at rest, millicores": ({ rest }) => rest?.millicores,
  "longest stall, ms": ({ longestStallMs }) => longestStallMs,
  "peak memory, MiB": ({ peakMiB }) => peakMiB,
};

function figure(value: number | undefined): string {
  if (value === undefined || !Number.isFinite(value)) return "-";
  return value >= 100 ? value.toFixed(0) : String(Number(value.toPrecision(3)));
}

const line = (label: string, cells: string[]): string =>
  label.padEnd(36) + cells.map((cell) => cell.padStart(12)).join("");

function table(name: string, { stabilizer, sidecar, stock }: Comparison): string {
  const columns = Object.entries({ stabilizer, sidecar, stock }).filter(([, figures]) => figures);
  const rows = Object.entries(ROWS).flatMap(([label, read]) => {
    const ours = read(stabilizer);
    if (ours === undefined) return [];
    const cells = columns.map(([, figures]) => read(figures!));
    return line(label, [...cells, ...(stock ? [(read(stock) ?? NaN) / ours] : [])].map(figure));
  });
  return [line(name, [...columns.map(([who]) => who), ...(stock ? ["stock/ours"] : [])]), ...rows].join("\n");
}

export function report({ workloads, ...others }: Results, targets: readonly Target[]): string {
  const rounded = (_: string, value: unknown): unknown => (typeof value === "number" ? Number(figure(value)) : value);
  const verdicts = targets.map(
    ({ target, value, relation, limit, met }) =>
      `${met ? "met   " : "MISSED"}  ${target}: ${figure(value)} (${relation} ${limit})`,
  );
  return [
    ...Object.entries(workloads).map(([name, comparison]) => table(name, comparison)),
    Object.entries(others)
      .map(([name, value]) => `${name}: ${JSON.stringify(value, rounded).replaceAll('"', "")}`)
      .join("\n"),
    verdicts.join("\n"),
  ].join("\n\n");
}
