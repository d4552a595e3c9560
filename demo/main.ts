// Plays five commits on a real API server, and shows the Stabilizing condition as the server reports it.
import { parseArgs } from "node:util";
import { BINARY, configMap, deployment, namespace, PROBED, ROOT_NAMESPACE, sha } from "../test/support/index.ts";
import { historyCrd, installCrd, recordOf, runCli, startControlPlane, startStabilizer } from "../test/support/index.ts";
import { startUi } from "../test/support/index.ts";
import type { ConditionRecorder, ControlPlane, KubeObject } from "../test/support/index.ts";
import { DemoReconciler } from "./reconciler.ts";
import { CRASHING_IMAGE, GOOD_IMAGE, hasControllerManager, realWorkloads, scriptedWorkloads } from "./workloads.ts";
import { TIME_SCALE, type Workloads } from "./workloads.ts";

/** The message in lines that fit beside the reason, without the bracketed trailer that the controller keeps for itself. */
function layOut(message: string, indent: number): string {
  const width = Math.max((process.stdout.columns || 120) - indent, 40);
  const lines = message.replace(/ \[generation .*\]$/, "").match(new RegExp(`\\S.{0,${width - 1}}(?= |$)|\\S+`, "g"));
  return (lines ?? []).join(`\n${" ".repeat(indent)}`);
}

/** Prints each new value of the condition, as the watch delivers it. */
function show(condition: ConditionRecorder) {
  let shown = "";
  condition.history.changed.subscribe(() => {
    const { commit, status = "", reason = "", message = "" } = condition.latest ?? {};
    const head = `  ${commit?.slice(0, 7)}  Stabilizing=${status.padEnd(5)}  ${reason.padEnd(10)}  `;
    const line = head + layOut(message, head.length);
    if (commit && line !== shown) console.log((shown = line));
  });
}

async function play(reconciler: DemoReconciler, condition: ConditionRecorder, workloads: Workloads) {
  async function push(story: string, objects: KubeObject[]) {
    const commit = sha(story);
    console.log(`\n${story}`);
    await reconciler.stock.startCommit(commit);
    await condition.until("Pending", { commit });
    await reconciler.apply([namespace("shop"), ...objects]);
  }
  const [good, crashing] = [GOOD_IMAGE, CRASHING_IMAGE].map((image) =>
    deployment("shop", "web", { image, container: PROBED }),
  );
  const settings = configMap("shop", "settings");

  await push("Commit 1 deploys the shop, and it comes up.", [good, settings]);
  await workloads.rollOut(good);
  await condition.until("Succeeded");

  await push("Commit 2 has an image that crash-loops. Config Sync calls it synced.", [crashing, settings]);
  await workloads.rollOut(crashing);
  await condition.until("Failed");

  await push("Commit 3 reverts it.", [good, settings]);
  await workloads.rollOut(good);
  await condition.until("Succeeded");

  const flags = configMap("shop", "flags", { data: { "new checkout": "on" } });
  await push("Commit 4 adds a ConfigMap that the API server rejects.", [good, settings, flags]);
  await condition.until("Blocked");

  await push("Commit 5 fixes it.", [good, settings, configMap("shop", "flags")]);
  await workloads.rollOut(good);
  await condition.until("Succeeded");
}

async function showHistory(plane: ControlPlane, sync: KubeObject, lastCommit: string) {
  await plane.api.waitFor(recordOf(sync), ({ lastGood }) => lastGood === lastCommit);
  const { stdout, stderr } = await runCli(["history", "--kubeconfig", plane.kubeconfig()]);
  console.log(`\n$ stabilizer history\n${stdout}${stderr}`.trimEnd());
}

/** Serves the web page, and returns when the demo is interrupted. */
async function keep(plane: ControlPlane, runsPods: boolean) {
  const kubeconfig = plane.kubeconfig({ user: plane.users.admin });
  const { ui, url } = await startUi(["--kubeconfig", kubeconfig]);
  const crash = `\n  kubectl set image deployment/web app=${CRASHING_IMAGE} -n shop`;
  console.log(`
The cluster and the controller are still running, and \`stabilizer ui\` shows them at:

  ${url}

In another terminal, try:

  export KUBECONFIG=${kubeconfig}
  node ${BINARY} status
  node ${BINARY} history --stats
  kubectl get rootsync root-sync -n ${ROOT_NAMESPACE} -o yaml${runsPods ? crash : ""}
  kubectl delete configmap settings -n shop

Changes of the condition appear here and on the page. The Pods run no containers, so they have no logs.
Ctrl-C stops everything and cleans up.`);
  await new Promise((resolve) => process.on("SIGINT", resolve).on("SIGTERM", resolve));
  await ui.stop();
}

async function main() {
  const { values } = parseArgs({ options: { keep: { type: "boolean" } } });
  const controllerManager = await hasControllerManager();
  const programs = controllerManager ? "etcd, kube-apiserver and kube-controller-manager" : "etcd and kube-apiserver";
  console.error(`Starting ${programs} on loopback, with Config Sync's CRDs…`);
  const plane = await startControlPlane({ crds: "own", audit: false, controllerManager });
  await installCrd(plane.api, historyCrd());
  const failAfter = `${60 * TIME_SCALE}s`;
  console.error(
    `Starting \`stabilizer run --fail-after ${failAfter}\`. The default is 60s, but Pods here run ${1 / TIME_SCALE} times as fast…`,
  );
  const stabilizer = await startStabilizer([
    "--kubeconfig",
    plane.kubeconfig(),
    "--log-level",
    "info",
    "--fail-after",
    failAfter,
  ]);

  const reconciler = await DemoReconciler.create(plane);
  const condition = await reconciler.stock.record();
  show(condition);
  const workloads = controllerManager ? await realWorkloads(plane, "shop") : scriptedWorkloads(plane, condition);
  await play(reconciler, condition, workloads);
  await showHistory(plane, reconciler.stock.sync, condition.latest!.commit!);

  if (values.keep) await keep(plane, controllerManager);
  workloads.stop();
  await stabilizer.stop();
  await plane.stop();
  console.error("\nStopped and cleaned up.");
}

try {
  await main();
  process.exit(0);
} catch (error) {
  console.error(`demo: ${(error as Error).message}`);
  process.exit(1);
}
