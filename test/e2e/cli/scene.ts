import { onTestFinished } from "vitest";
import {
  ApiProxy,
  deployment,
  Reconciler,
  runCli,
  setCondition,
  spawnCli,
  startStabilizer,
} from "../../support/index.ts";
import type { CliOptions, ControlPlane } from "../../support/index.ts";

export type Origin = "published" | "live";
export const ORIGINS: Origin[] = ["published", "live"];

export const READ_SYNCS = [
  { apiGroups: ["configsync.gke.io"], resources: ["reposyncs"], verbs: ["list", "watch"] },
  { apiGroups: ["kpt.dev"], resources: ["resourcegroups"], verbs: ["list", "watch"] },
];

/** A command that ends with the test, and never writes to the summary of the job that runs the tests. */
export function start(args: string[], options: CliOptions = {}) {
  const child = spawnCli(args, { ...options, env: { GITHUB_STEP_SUMMARY: undefined, ...options.env } });
  onTestFinished(() => void child.stop());
  return child;
}

/**
 * A RepoSync in a namespace of its own. Where the verdict is published, a controller runs, and the commands' user may
 * read only that namespace's syncs and groups.
 */
export async function scene(plane: ControlPlane, origin: Origin, controllerFlags: string[] = []) {
  const namespace = await plane.namespace();
  const reconciler = await Reconciler.create(plane.api, { namespace });
  const condition = await reconciler.record();
  onTestFinished(() => condition.stop());
  const user = origin === "live" ? plane.users.withAllRights() : plane.users.withNoRights();
  let controller;
  if (origin === "published") {
    await plane.grant(user, READ_SYNCS, namespace);
    const started = await startStabilizer([
      "--kubeconfig",
      plane.kubeconfig(),
      "--namespace",
      namespace,
      ...controllerFlags,
    ]);
    onTestFinished(() => void started.stop());
    controller = started;
    await condition.until("Pending");
  }
  const where = ["--kubeconfig", plane.kubeconfig({ user }), "--namespace", namespace];
  const spawn = (args: string[], options?: CliOptions) => {
    return start([...args, ...where], options);
  };
  return {
    ...{ namespace, reconciler, condition, user, controller, where, spawn },
    web: deployment(namespace, "web"),
    /** Waits for the controller, if there is one. */
    published: async (reason: string, commit?: string, message?: RegExp) => {
      if (origin === "published") await condition.until(reason, { commit, message });
    },
    status: (...flags: string[]) => runCli(["status", "--timeout", "80s", ...where, ...flags]),
    wait: (flags: string[], options?: CliOptions) => spawn(["wait", "repo-sync", ...flags], options),
  };
}

export async function proxyTo(plane: ControlPlane) {
  const proxy = await ApiProxy.start(plane);
  onTestFinished(() => proxy.stop());
  return proxy;
}

/** Stands in for a controller. */
export function publish(reconciler: Reconciler, reason: string, commit: string, message: string) {
  return reconciler.updateSyncStatus((status) =>
    setCondition(status, { type: "Stabilizing", status: "False", reason, commit, message }),
  );
}

export const firstSync = ({ stdout }: { stdout: string }) => JSON.parse(stdout).clusters[0].syncs[0];

/** The environment for these contexts, each with its address. */
export function contexts(plane: ControlPlane, servers: Record<string, string>) {
  const files = Object.entries(servers).map(([context, server]) => plane.kubeconfig({ context, server }));
  return { env: { KUBECONFIG: files.join(":") } };
}
