// Commits that add kinds and prune them again, for as long as asked.
import { setTimeout as delay } from "node:timers/promises";
import * as kit from "../test/support/index.ts";
import { askProbe, PROBE } from "./usage.ts";
import { range } from "./workloads.ts";

interface Holdings {
  readonly heapMiB: number;
  readonly watches: number;
}

export interface Leak {
  readonly minutes: number;
  readonly commits: number;
  readonly before: Holdings;
  readonly halfway: Holdings;
  readonly after: Holdings;
}

/** Rounds before the first reading, so that it includes the code that a round compiles. */
const WARM_UP = 20;
const PAUSE = 5000;

export async function measureLeak(
  plane: kit.ControlPlane,
  minutes: number,
  progress: (text: string) => void,
): Promise<Leak> {
  const namespace = await plane.namespace();
  const user = plane.users.withAllRights();
  const flags = ["--kubeconfig", plane.kubeconfig({ user }), "--log-level", "info"];
  const stabilizer = await kit.startStabilizer(flags, { nodeFlags: PROBE });
  const reconciler = await kit.Reconciler.create(plane.api);
  const condition = await reconciler.record();
  const base = [kit.deployment(namespace, "web"), ...range(9).map((n) => kit.configMap(namespace, `settings-${n}`))];
  let commits = 0;

  const commit = async (objects: kit.KubeObject[]): Promise<void> => {
    const commit = kit.sha(++commits);
    await reconciler.commit(commit, objects);
    await condition.until("Succeeded", { commit });
  };
  // Each round's custom kind and names are new, so that anything remembered by kind or by name adds up.
  const round = async (): Promise<void> => {
    const [kind, name] = [`Widget${commits}`, `extra-${commits}`];
    // With a status in its schema, each object would be given 30 s to get one.
    const definition = kit.crd("bench.example", kind, { status: false, properties: { spec: { type: "object" } } });
    await kit.installCrd(plane.api, definition);
    const builtIn = [kit.secret, kit.statefulSet, kit.job].map((build) => build(namespace, name));
    await commit([...base, ...builtIn, kit.resource("bench.example/v1", kind, namespace, name)]);
    await commit(base);
    await plane.api.delete(definition);
  };
  const holdings = async (): Promise<Holdings> => {
    await delay(PAUSE);
    const { heapMiB } = await askProbe(stabilizer);
    return { heapMiB, watches: (await plane.audit.openWatches({ user: user.name })).length };
  };
  const half = async (): Promise<Holdings> => {
    for (const end = Date.now() + minutes * 30_000; Date.now() < end; await delay(PAUSE)) {
      await round();
      if (commits % 20 === 0) progress(`${commits} commits`);
    }
    return holdings();
  };

  try {
    while (commits < 2 * WARM_UP) await round();
    const [before, halfway, after] = [await holdings(), await half(), await half()];
    return { minutes, commits: commits - 2 * WARM_UP, before, halfway, after };
  } finally {
    await stabilizer.stop();
  }
}
