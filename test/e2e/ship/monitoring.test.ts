// The alerts and the dashboard, on Prometheus itself.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { Child, freePort, historyCrd, installCrd, optionalProgram, poll, setHealth, sha } from "../../support/index.ts";
import { useControlPlane } from "../../support/vitest.ts";
import { Scenario } from "../controller/scenario.ts";
import { addressOf, SERVING } from "./observing.ts";
import { CHECKOUT } from "../../support/checkout.ts";
import { ofKind, read, useOverlays } from "./overlays.ts";

const FOLDER = join(CHECKOUT, "manifests/monitoring");
const alerts = parse(read("manifests/monitoring/alerts.yaml"));
const dashboard = JSON.parse(read("manifests/monitoring/dashboard.json"));
const queries: string[] = dashboard.panels.flatMap(({ targets }) => targets.map(({ expr }) => expr));

const plane = useControlPlane();
const { render } = useOverlays(plane);

test("each alert is documented, and passes its test in promtool", ({ skip }) => {
  const names = alerts.groups[0].rules.map(({ alert }) => alert);
  const cases = parse(read("manifests/monitoring/alerts.test.yaml")).tests.flatMap((one) => one.alert_rule_test);
  const fired = cases.filter((one) => one.exp_alerts).map(({ alertname }) => alertname);
  expect(new Set(fired)).toEqual(new Set(names));
  expect([...read("docs/metrics.md").matchAll(/^\| `(Stabilizer\w+)`/gm)].map(([, name]) => name)).toEqual(names);

  const { error, status, stdout, stderr } = spawnSync("promtool", ["test", "rules", "alerts.test.yaml"], {
    cwd: FOLDER,
  });
  if (error && !process.env.CI) skip("promtool is not on PATH");
  expect(status, `${error ?? ""}${stdout}${stderr}`).toBe(0);
});

test("the Prometheus Operator gets the same alerts and dashboard, and finds the pods", async () => {
  const objects = await render("manifests/monitoring");
  expect(ofKind(objects, "PrometheusRule").spec).toEqual(alerts);
  expect(Object.values<string>(ofKind(objects, "ConfigMap").data).map((text) => JSON.parse(text))).toEqual([dashboard]);

  const { metadata, spec } = ofKind(objects, "PodMonitor");
  const shard = ofKind(await render("east"), "Deployment");
  expect(shard.metadata.namespace).toBe(metadata.namespace);
  expect(shard.spec.template).toMatchObject({
    metadata: { labels: { ...spec.selector.matchLabels, [spec.jobLabel]: "east" } },
    spec: { containers: [{ ports: [{ name: spec.podMetricsEndpoints[0].port }] }] },
  });
});

test("every query of the dashboard has data, and a failure starts its alert", async (context) => {
  const program = (await optionalProgram("prometheus")) ?? context.skip();
  // This destination serves no sync, and is only there to have series.
  const idle = { name: "idle", type: "slack", urlFile: plane.writeFile("url", "http://127.0.0.1:1") };
  const file = { cluster: "test", destinations: [{ ...idle, syncs: { namespaces: ["none"] } }] };
  await installCrd(plane.api, historyCrd());
  const notify = `--notify=${plane.writeFile("notify.json", JSON.stringify(file))}`;
  const scenario = await Scenario.start(plane, context, { flags: [SERVING, notify] });
  const targets = [await addressOf(scenario.stabilizer)];
  const config = {
    global: { scrape_interval: "1s", evaluation_interval: "1s" },
    rule_files: [join(FOLDER, "alerts.yaml")],
    scrape_configs: [{ job_name: "stabilizer", static_configs: [{ targets }] }],
  };
  const address = `127.0.0.1:${await freePort()}`;
  const prometheus = new Child(program, [
    `--config.file=${plane.writeFile("prometheus.json", JSON.stringify(config))}`,
    `--storage.tsdb.path=${join(plane.folder, "prometheus")}`,
    `--web.listen-address=${address}`,
  ]);
  context.onTestFinished(async () => void (await prometheus.stop("SIGKILL")));
  await prometheus.waitForOutput(/ready to receive web requests/);

  /** Waits until the query has a result that is a number. */
  async function answer(expr: string): Promise<{ metric: object; value: number }[]> {
    const query = expr.replace(/\$(job|namespace)/g, ".*").replaceAll("$__rate_interval", "5m");
    return poll(`data for ${query}`, async () => {
      const reply: any = await (await fetch(`http://${address}/api/v1/query?${new URLSearchParams({ query })}`)).json();
      if (reply.status !== "success") throw new Error(`${query}: ${reply.error}`);
      const series = reply.data.result.map(({ metric, value }) => ({ metric, value: Number(value[1]) }));
      return series.some(({ value }) => Number.isFinite(value)) && series;
    });
  }
  const panel = (title: string) => dashboard.panels.find((panel) => panel.title === title).targets[0].expr;

  // A rate needs a sample from before the change.
  await answer("stabilizer_regressions_total");
  await answer(`(${panel("Under way")}) == 1`);
  await scenario.succeed(sha(1));
  await answer(`(${panel("Succeeded")}) == 1`);
  await setHealth(plane.api, scenario.web, "failed");
  await answer(`(${panel("Failed, blocked or timed out")}) == 1`);
  await answer(`(${panel("Leaders")}) == 1`);
  for (const query of queries) await answer(query);

  const sync = { sync_kind: "RepoSync", sync_namespace: scenario.namespace, sync_name: "repo-sync" };
  expect(await answer('ALERTS{alertname="StabilizerSyncFailed"}')).toMatchObject([{ metric: sync }]);

  // A misspelt metric or label would hide behind `or vector(0)`, or in an alert that never fires.
  for (const expr of [...queries, ...alerts.groups[0].rules.map(({ expr }) => expr)]) {
    for (const [, name, matchers = ""] of expr.matchAll(/(stabilizer_\w+)(\{.*?\})?/g)) {
      const labels = [...matchers.matchAll(/(\w+)(?:=~?|!=)"/g)].map(([, label]) => label);
      expect(Object.keys((await answer(name))[0].metric)).toEqual(expect.arrayContaining(labels));
    }
  }
});
