// `wait --all` over a fleet, from before a commit arrives until it has come up on every sync.
import { fileURLToPath } from "node:url";
import * as kit from "../test/support/index.ts";
import type { ControlPlane, KubeObject } from "../test/support/index.ts";
import { inParallel, range, type Shape } from "./workloads.ts";

export interface GateFigures {
  readonly peakMiB: number;
  /** From the reconcilers' last write until the command has exited. */
  readonly lagMs: number;
  readonly watches: number;
}

const FORMS = { published: [], "published, as JSON": ["-o", "json"], live: ["--live"] };
const PEAK = ["--require", fileURLToPath(new URL("peak.cjs", import.meta.url))];
const PATIENCE = 600_000;

function objectsOf(namespace: string, index: number, { objects }: Shape): KubeObject[] {
  return range(objects).map((n) =>
    (index * objects + n) % 10 === 0
      ? kit.deployment(namespace, `service-${n}`)
      : kit.configMap(namespace, `settings-${n}`, { data: { key: "x".repeat(1024) } }),
  );
}

export async function measureGate(
  plane: ControlPlane,
  shape: Shape,
  progress: (text: string) => void,
): Promise<Record<string, GateFigures>> {
  const tenants: { reconciler: kit.Reconciler; objects: KubeObject[] }[] = [];
  await inParallel(range(shape.syncs), async (index) => {
    const namespace = await plane.namespace("team");
    const reconciler = await kit.Reconciler.create(plane.api, { namespace });
    tenants.push({ reconciler, objects: objectsOf(namespace, index, shape) });
  });
  const rollOut = (commit: string) =>
    inParallel(tenants, ({ reconciler, objects }) => reconciler.commit(commit, objects));
  progress("the first commit");
  await rollOut(kit.sha(1));
  const controller = await kit.startStabilizer(["--kubeconfig", plane.kubeconfig(), "--log-level", "info"]);
  const wait = ([name, flags]: [string, string[]]) => {
    const user = plane.users.withAllRights();
    const args = ["wait", "--all", "--commit", kit.sha(2), "--kubeconfig", plane.kubeconfig({ user }), ...flags];
    return { name, user, child: kit.spawnCli(args, { nodeFlags: PEAK }) };
  };
  const running: ReturnType<typeof wait>[] = [];
  try {
    const published = async () => {
      const { stdout } = await kit.runCli(["status", "-o", "json", "--kubeconfig", plane.kubeconfig()]);
      return !stdout.includes('"origin": "live"');
    };
    await kit.poll("a condition on every sync", published, PATIENCE);
    running.push(...Object.entries(FORMS).map(wait));
    for (const { child } of running) await child.waitForOutput(new RegExp(`${shape.syncs} Waiting`));
    progress("the awaited commit");
    await rollOut(kit.sha(2));
    const appliedAt = performance.now();
    const figures = running.map(async ({ name, child, user }): Promise<[string, GateFigures]> => {
      const { code, stdout } = await child.waitForExit(PATIENCE);
      const lagMs = performance.now() - appliedAt;
      if (code !== 0) throw new Error(`wait exited ${code}: ${stdout.slice(-500)}`);
      const { peakMiB } = child.logs.find(({ msg }) => msg === "peak")!;
      const watches = (await plane.audit.requests({ user: user.name, verb: "watch" })).length;
      return [name, { peakMiB, lagMs, watches }];
    });
    return Object.fromEntries(await Promise.all(figures));
  } finally {
    await Promise.all([controller, ...running.map(({ child }) => child)].map((child) => child.stop("SIGKILL")));
  }
}
