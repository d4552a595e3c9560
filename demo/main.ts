// Plays four commits on a real API server, and shows the Stabilizing condition as the server reports it.
import { parseArgs } from "node:util";
import { BINARY, configMap, deployment, namespace, ROOT_NAMESPACE, setHealth, sha } from "../test/support/index.ts";
import { startControlPlane, startStabilizer } from "../test/support/index.ts";
import type { ConditionRecorder, ControlPlane, KubeObject } from "../test/support/index.ts";
import { runPods } from "./pods.ts";
import { DemoReconciler } from "./reconciler.ts";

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

async function play(plane: ControlPlane) {
  const { api } = plane;
  const reconciler = await DemoReconciler.create(plane);
  const condition = await reconciler.stock.record();
  show(condition);

  async function push(story: string, objects: KubeObject[]) {
    const commit = sha(story);
    console.log(`\n${story}`);
    await reconciler.stock.startCommit(commit);
    await condition.until("Pending", { commit });
    await reconciler.apply([namespace("shop"), ...objects]);
  }
  const web = (version: number) => deployment("shop", "web", { image: `app:${version}` });
  const settings = configMap("shop", "settings");

  await push("Commit 1 deploys the shop, and it comes up.", [web(1), settings]);
  await condition.until("InProgress");
  await runPods(api, web(1), "ready");
  await condition.until("Succeeded");

  await push("Commit 2 has an image that crash-loops. Config Sync calls it synced.", [web(2), settings]);
  await runPods(api, web(2), "crash");
  await condition.until("InProgress", { message: /CrashLoopBackOff/ });
  await setHealth(api, web(2), "failed");
  await condition.until("Failed");

  const flags = configMap("shop", "flags", { data: { "new checkout": "on" } });
  await push("Commit 3 adds a ConfigMap that the API server rejects.", [web(2), settings, flags]);
  await condition.until("Blocked");

  await push("Commit 4 fixes both.", [web(3), settings, configMap("shop", "flags")]);
  await condition.until("InProgress");
  await runPods(api, web(3), "ready");
  await condition.until("Succeeded");
}

async function main() {
  const { values } = parseArgs({ options: { keep: { type: "boolean" } } });
  console.error("Starting etcd and kube-apiserver on loopback, with Config Sync's CRDs…");
  const plane = await startControlPlane({ crds: "own", audit: false });
  console.error("Starting `stabilizer run`…");
  const stabilizer = await startStabilizer(["--kubeconfig", plane.kubeconfig(), "--log-level", "info"]);
  await play(plane);

  if (values.keep) {
    console.log(`
The cluster and the controller are still running. In another terminal, try:

  export KUBECONFIG=${plane.kubeconfig({ user: plane.users.admin })}
  node ${BINARY} status
  kubectl get rootsync root-sync -n ${ROOT_NAMESPACE} -o yaml
  kubectl delete configmap settings -n shop

Changes of the condition appear here. Ctrl-C stops everything and cleans up.`);
    await new Promise((resolve) => process.on("SIGINT", resolve).on("SIGTERM", resolve));
  }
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
