// What a controller serves at --metrics-address.
import { poll } from "../../support/index.ts";

/** The labels whose values a query may name. Of the codes, only those that are provoked on purpose. */
const ENUMERATED = /^(reason|status|state|outcome|kind|sync_kind|le|method)=|^code="(2xx|403|none)"/;

/** Each metric's type, each series' set of labels, and the values of the enumerated labels. */
function metricFacts(text: string): string[] {
  const types = [...text.matchAll(/^# TYPE (\w+) (\w+)$/gm)].map(([, name, type]) => `${name} is a ${type}`);
  const series = [...text.matchAll(/^(\w+)(?:\{(.*)\})? \S+$/gm)].flatMap(([, name, labels = ""]) => {
    const pairs = labels.match(/\w+="[^"]*"/g) ?? [];
    return [
      `${name} has series`,
      ...pairs.map((pair) => `${name} has the label ${pair.split("=")[0]}`),
      ...pairs.filter((pair) => ENUMERATED.test(pair)).map((pair) => `${name} has ${pair}`),
    ];
  });
  return [...types, ...series];
}

/** Gathers facts from a controller's port, over the states that the controller is put through. */
export class Endpoints {
  readonly metrics: string[] = [];
  readonly routes: string[] = [];

  constructor(readonly address: string) {}

  async probeRoutes(state: string) {
    for (const path of ["/metrics", "/healthz", "/readyz"]) {
      for (const method of ["GET", "HEAD"]) {
        const response = await fetch(`http://${this.address}${path}`, { method });
        await response.text();
        const type = response.headers.get("content-type")?.split(";")[0];
        this.routes.push(`${method} ${path} ${state} gives ${response.status} ${type}`);
      }
    }
  }

  /** Takes in the first scrape that has all these labels. Metrics cannot be watched. */
  async scrapeWith(...labels: string[]) {
    const text = await poll(`metrics with ${labels.join(" and ")}`, async () => {
      const text = await (await fetch(`http://${this.address}/metrics`)).text();
      return labels.every((label) => text.includes(label)) && text;
    });
    this.metrics.push(...metricFacts(text));
  }
}
