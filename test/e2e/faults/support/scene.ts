// What each fault is played on: a controller behind a fault proxy, the sync that is hit, and a sync that is not.
import type { TestContext } from "vitest";
import * as support from "../../../support/index.ts";
import type { ControlPlane, KubeObject, LogLine, Stabilizer, User } from "../../../support/index.ts";
import { checkWrites } from "./promises.ts";
import { ApiProxy, type Protocol } from "../../../support/proxy.ts";

const { configMap, deployment, poll, Reconciler, sha } = support;

export interface SceneOptions {
  /** `direct` leaves the proxy out. Default HTTP/2. */
  protocol?: Protocol | "direct";
  user?: User;
  credentials?: object;
  /** Watches every namespace, and keeps the bystander in one of its own. */
  clusterWide?: boolean;
}

export type Scene = Awaited<ReturnType<typeof prepare>>;

/** A scene whose controller has yet to be started. */
export async function prepare(plane: ControlPlane, context: TestContext, options: SceneOptions = {}) {
  const { expect, onTestFinished } = context;
  const { api } = plane;
  const { protocol = "HTTP/2", user = plane.users.withAllRights(), credentials, clusterWide } = options;
  const namespace = await plane.namespace();
  const elsewhere = clusterWide ? await plane.namespace() : namespace;
  const proxy = await ApiProxy.start(plane, protocol === "direct" ? "HTTP/2" : protocol);
  const kubeconfig = plane.kubeconfig({ user, credentials, server: protocol === "direct" ? undefined : proxy.server });

  const sync = { metadata: { labels: { scene: namespace } } };
  const createSync = () => Reconciler.create(api, { namespace, name: "subject", sync });
  const reconciler = await createSync();
  const bystander = await Reconciler.create(api, { namespace: elsewhere, name: "bystander", sync });
  const condition = await reconciler.record();
  const group = await api.watch(reconciler.group);
  const bystanderCondition = await bystander.record();
  let bystanderCommits = 0;
  let stabilizer: Stabilizer | undefined;
  let metricsAddress = "";
  onTestFinished(async () => {
    await stabilizer?.stop("SIGKILL");
    for (const stoppable of [proxy, condition, group, bystanderCondition]) stoppable.stop();
  });

  const scene = {
    ...{ api, namespace, user, proxy, reconciler, condition, group, createSync },
    web: deployment(namespace, "web"),

    get stabilizer(): Stabilizer {
      return stabilizer!;
    },

    async start() {
      const scope = clusterWide ? ["--selector", `scene=${namespace}`] : ["--namespace", namespace];
      const flags = ["--kubeconfig", kubeconfig, "--metrics-address", "127.0.0.1:0", "--trust-namespace", "*"];
      stabilizer = support.spawnCli(["run", "--log-level", "debug", ...flags, ...scope]);
      metricsAddress = (await stabilizer.waitForLog("serving metrics")).address;
      await stabilizer.waitForLog("started");
    },

    /** Lands a healthy commit, and waits for it to be called so. */
    async succeed(commit: number, objects?: KubeObject[]) {
      await reconciler.commit(sha(commit), objects ?? [scene.web]);
      await condition.until("Succeeded", { commit: sha(commit) });
    },

    /** Waits until the group's status is that of a healthy commit, and nothing is left to write. */
    async settle() {
      await group.catchUp();
      await group.until(({ status }) => status?.resourceStatuses?.every((e: any) => e.status === "Current"));
      await scene.stabilizer.idle();
    },

    /** Shows that the controller sees changes to `web` again. */
    async regressAndRecover() {
      await support.setHealth(api, scene.web, "failed");
      await condition.until("Failed", { message: /Deployment \S+\/web/ });
      await support.setHealth(api, scene.web, "ready");
      await condition.until("Succeeded");
    },

    async othersCarryOn() {
      const commit = sha(`bystander ${++bystanderCommits}`);
      await bystander.commit(commit, [configMap(elsewhere, "bystander")]);
      await bystanderCondition.until("Succeeded", { commit });
    },

    /** The sum of a metric's series that have all these labels. */
    async metric(name: string, labels: Record<string, string> = {}): Promise<number> {
      const lines = (await (await fetch(`http://${metricsAddress}/metrics`)).text()).split("\n");
      expect(
        lines.some((line) => line.startsWith(`# TYPE ${name} `)),
        `the metric ${name}`,
      ).toBe(true);
      const pairs = Object.entries(labels).map(([label, value]) => `${label}="${value}"`);
      const series = lines.filter((line) => line.split(/[{ ]/)[0] === name && pairs.every((p) => line.includes(p)));
      return series.reduce((sum, line) => sum + Number(line.split(" ").at(-1)), 0);
    },

    /** Waits until the metrics count a watch of this kind in this state. */
    async watchIs(state: "live" | "broken" | "blind", kind: string) {
      await poll(`the watch of ${kind} to be ${state}`, () =>
        scene.metric("stabilizer_watches", { watch: kind, state }),
      );
    },

    /** What has been logged above debug level about one watch, or one object's writes. */
    logged(subject: string): string[] {
      const about = scene.stabilizer.logs.filter(({ watch, key }) => watch === subject || key === subject);
      return about.filter(isNotable).map(({ msg }) => msg);
    },

    /** The controller's attempts to write the sync that is hit, or its group. */
    writes(resource: "reposyncs" | "resourcegroups", since?: number) {
      return plane.audit.writes({ resource, namespace, name: "subject", user: user.name, since });
    },

    /** What must hold after any fault: the same process serves other syncs, sees again, and has kept its promises. */
    async verify({ mayStayBlind = false } = {}) {
      await scene.othersCarryOn();
      const unwell = async () => {
        const counts = await Promise.all(
          ["broken", "blind"].map((s) => scene.metric("stabilizer_watches", { state: s })),
        );
        return counts.some(Boolean);
      };
      await poll("every watch to be live", async () => mayStayBlind || !(await unwell()));
      expect((await fetch(`http://${metricsAddress}/healthz`)).status).toBe(200);
      scene.stabilizer.assertRunning();
      expect(scene.stabilizer.stderr.split("\n").filter((line) => line && !line.startsWith("{"))).toEqual([]);

      const [syncWrites, groupWrites] = [await scene.writes("reposyncs"), await scene.writes("resourcegroups")];
      await Promise.all([condition.history.catchUp(), group.catchUp()]);
      const ofSync = checkWrites(syncWrites, condition.history);
      expect([...ofSync.breaches, ...checkWrites(groupWrites, group).breaches]).toEqual([]);
      expect(ofSync.checked).toBeGreaterThan(0);
    },
  };
  return scene;
}

/** A scene at rest: commit 1, of the Deployment `web`, has Succeeded. */
export async function stage(plane: ControlPlane, context: TestContext, options?: SceneOptions): Promise<Scene> {
  const scene = await prepare(plane, context, options);
  await scene.start();
  await scene.succeed(1);
  await scene.settle();
  return scene;
}

/** Whether a line is logged at the default level. */
export const isNotable = ({ level }: LogLine) => level > 20;

export const DEPLOYMENTS = "Deployment.apps";
export const SYNCS = "reposyncs.configsync.gke.io";
export const GROUPS = "resourcegroups.kpt.dev";
export const ENDINGS = ["Succeeded", "Failed", "Blocked"];

/** The endings that a commit has been given so far. */
export async function endingsOf({ condition }: Scene, commit: number): Promise<string[]> {
  return (await condition.reasons(sha(commit))).filter((reason) => ENDINGS.includes(reason));
}
