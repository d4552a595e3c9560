// A RepoSync in a namespace of its own, its record, and controllers behind a proxy.
import { beforeAll, onTestFinished } from "vitest";
import * as support from "../../support/index.ts";
import type { CliOptions, ControlPlane, ControlPlaneOptions, User } from "../../support/index.ts";
import { useControlPlane } from "../../support/vitest.ts";
import { proxyTo, start } from "../cli/scene.ts";

const { conditionOf, deployment, historyCrd, installCrd, Reconciler, recordOf, setHealth, sha } = support;

export const RECORDS = "rollouthistories";

export function useHistoryPlane(options?: ControlPlaneOptions): ControlPlane {
  const plane = useControlPlane(options);
  beforeAll(() => installCrd(plane.api, historyCrd()));
  return plane;
}

type Reason = "Succeeded" | "Failed" | "Blocked" | "InProgress";

/** No controller runs yet. */
export async function prepare(plane: ControlPlane, user: User = plane.users.stabilizer, sync?: object) {
  const { api } = plane;
  const namespace = await plane.namespace();
  const reconciler = await Reconciler.create(api, { namespace, sync });
  const condition = await reconciler.record();
  const proxy = await proxyTo(plane);
  let record: support.History | undefined;
  onTestFinished(() => [condition, record].forEach((watch) => watch?.stop()));
  const where = ["--kubeconfig", plane.kubeconfig(), "--namespace", namespace];
  const web = (image: string) => deployment(namespace, "web", { image });

  const scene = {
    ...{ api, namespace, reconciler, condition, proxy, where, web },
    ref: recordOf(reconciler.sync),

    /** Every version of the record, from the first call on. */
    record: async () => (record ??= await api.watch(scene.ref)),

    async run(...flags: string[]) {
      const kubeconfig = plane.kubeconfig({ user, server: proxy.server });
      const child = start([
        "run",
        "--log-level",
        "debug",
        "--kubeconfig",
        kubeconfig,
        "--namespace",
        namespace,
        ...flags,
      ]);
      await child.waitForLog("started");
      return child;
    },

    /** Lands a commit, and waits for its condition. For Failed the first object fails, and Blocked does not parse. */
    async land(commit: string, reason: Reason, objects = [web(`app:${commit.slice(0, 7)}`)]) {
      if (reason === "Blocked") await reconciler.startCommit(commit).then(() => reconciler.failSource());
      else await reconciler.commit(commit, objects, { ready: reason === "Succeeded" });
      if (reason === "Failed") await setHealth(api, objects[0]!, "failed");
      await condition.until(reason, { commit });
    },

    /** Waits until the newest rollout is this, and gives the record. */
    async recorded(commit: string, reason: string): Promise<any> {
      const isNewest = ({ rollouts }: any) => rollouts?.[0]?.commit === commit && rollouts[0].reason === reason;
      return (await scene.record()).until(isNewest);
    },

    /** Lands commits with these outcomes, from `sha(1)` on, and gives the record. */
    async play(...reasons: Reason[]): Promise<any> {
      for (const [index, reason] of reasons.entries())
        await scene.land(sha(index + 1), reason, [web(`app:${index + 1}`)]);
      return scene.recorded(sha(reasons.length), reasons.at(-1)!);
    },

    /** Where the record differs from the conditions that have been published. */
    async disagreements(): Promise<string[]> {
      const watch = await scene.record();
      await Promise.all([condition.history.catchUp(), watch.catchUp()]);
      const published = condition.history.versions.flatMap((version) => conditionOf(version) ?? []);
      return support.disagreements(published, watch.versions);
    },

    cli: (args: string[], options?: CliOptions) => start([...args, ...where], options).waitForExit(),
  };
  return scene;
}

/** A controller runs, and has seen the sync before its first commit. */
export async function stage(plane: ControlPlane, ...flags: string[]) {
  const scene = await prepare(plane);
  await scene.record();
  const stabilizer = await scene.run(...flags);
  await scene.condition.until("Pending");
  return { ...scene, stabilizer };
}

/** `1 Succeeded`, `2 Failed then Succeeded`, newest first, for commits made by `sha` from small numbers. */
export function outline({ rollouts }: any): string[] {
  const labels = new Map(Array.from({ length: 300 }, (_, n) => [sha(n), String(n)]));
  return rollouts.map(({ commit, outcome, reason }: any) =>
    [labels.get(commit) ?? (commit || "none"), outcome ?? "open", ...(reason === outcome ? [] : ["then", reason])].join(
      " ",
    ),
  );
}

export const gapsIn = ({ rollouts }: any): any[] =>
  rollouts.flatMap(({ transitions }: any) => transitions.flatMap(({ gap }: any) => gap ?? []));
