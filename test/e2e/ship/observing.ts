// What an operator sees of a running controller: its port, and its Events.
import { onTestFinished } from "vitest";
import { poll, startStabilizer, type ControlPlane, type Stabilizer } from "../../support/index.ts";
import { read } from "./overlays.ts";

/** The name and type of each metric in the manual. */
export const DOCUMENTED = [...read("docs/metrics.md").matchAll(/^\| `(\w+)` +\| (gauge|counter|histogram) /gm)]
  .map(([, name, type]) => `stabilizer_${name} ${type}`)
  .sort();

export const SERVING = "--metrics-address=127.0.0.1:0";

/** Runs until the test ends. A concurrent test passes the hook from its own context. */
export async function running(flags: string[], finished = onTestFinished): Promise<Stabilizer> {
  const stabilizer = await startStabilizer(flags);
  finished(async () => void (await stabilizer.stop("SIGKILL")));
  return stabilizer;
}

export async function addressOf(stabilizer: Stabilizer): Promise<string> {
  return (await stabilizer.waitForLog("serving metrics")).address;
}

export class Scrape {
  readonly samples: { name: string; labels: Record<string, string>; value: number }[];

  constructor(readonly text: string) {
    this.samples = [...text.matchAll(/^(\w+)(?:\{(.*)\})? (\S+)$/gm)].map(([, name, labels = "", value]) => ({
      name: name!,
      labels: Object.fromEntries([...labels.matchAll(/(\w+)="((?:[^"\\]|\\.)*)"/g)].map((pair) => pair.slice(1))),
      value: Number(value),
    }));
  }

  /** The name and type of each metric. */
  get families(): string[] {
    return [...this.text.matchAll(/^# TYPE (\w+ \w+)$/gm)].map(([, family]) => family!).sort();
  }

  /** The sum of the series with these labels, or undefined if there is none. The name is without its prefix. */
  sum(name: string, labels: Record<string, string> = {}): number | undefined {
    const chosen = this.samples.filter(
      (sample) =>
        sample.name === `stabilizer_${name}` &&
        Object.entries(labels).every(([label, value]) => sample.labels[label] === value),
    );
    return chosen.length > 0 ? chosen.reduce((sum, { value }) => sum + value, 0) : undefined;
  }
}

/** The first scrape for which `check` holds. */
export async function scrape(stabilizer: Stabilizer, check: (metrics: Scrape) => unknown = () => true) {
  const url = `http://${await addressOf(stabilizer)}/metrics`;
  return poll(`metrics with ${check}`, async () => {
    const metrics = new Scrape(await (await fetch(url)).text());
    return !!check(metrics) && metrics;
  });
}

/** The Events on a namespace's sync, in order, once there are at least this many. */
export function eventsOf(plane: ControlPlane, namespace: string, count: number, name = "repo-sync") {
  return poll(`${count} Events`, async () => {
    const events = await plane.api.list("v1", "Event", namespace);
    const ours = events.filter(({ involvedObject }) => involvedObject.name === name);
    return ours.length >= count && ours;
  });
}
