// Commits, and the exit code that `wait` must give for each. The times are real ones. The benchmark plays them as they
// are, with the default flags, and the tests at a tenth.
import assert from "node:assert/strict";
import {
  annotated,
  conditionOf,
  configMap,
  deployment,
  isPodReady,
  nextSecond,
  PROBED,
  statefulSet,
} from "../../support/index.ts";
import type { Behaviour, Exit, Image, KubeObject, WorkloadOptions } from "../../support/index.ts";
import { FAIL_AFTER, type Pipeline, type WaitOptions } from "./pipeline.ts";

export interface Scenario {
  readonly name: string;
  /** What `wait` must print when it exits 2. A scenario with no cause must exit 0. */
  readonly cause?: RegExp;
  images?(pipeline: Pipeline): Record<string, Image>;
  /** The commits before the one that is judged. */
  before?(pipeline: Pipeline): Promise<unknown>;
  objects(namespace: string): KubeObject[];
  /** What happens after the apply. */
  after?(pipeline: Pipeline): unknown;
}

const GOOD = "registry.example/shop/web:1";
const NEXT = "registry.example/shop/web:2";
const FIXED = "registry.example/shop/web:3";
const DATABASE = "registry.example/shop/database:1";

/** Longer than the default `--fail-after`, so that a clock which ran by mistake would run out. */
const LONG = 80_000;
const CRASHES: Behaviour = { crashAfter: 2000, exitCode: 3 };
const CRASH_LOOP = /CrashLoopBackOff.*exit code 3/;

const web = (namespace: string, image: string, options: WorkloadOptions = {}, name = "web") =>
  deployment(namespace, name, { image, container: PROBED, ...options });

/** Pushes a commit, and waits until the reconciler has seen it come up. */
async function release(pipeline: Pipeline, objects: KubeObject[]) {
  const commit = await pipeline.push(objects);
  await pipeline.condition.history.until(({ status }) => status.lastSyncedCommit === commit);
}

const releaseWeb = (pipeline: Pipeline) => release(pipeline, [web(pipeline.namespace, GOOD)]);

/** An update of a running Deployment to an image that behaves so. */
const update = (name: string, image: Image, cause?: RegExp): Scenario => ({
  name,
  cause,
  images: () => ({ [NEXT]: image }),
  before: releaseWeb,
  objects: (namespace) => [web(namespace, NEXT)],
});

export const FAILING: Scenario[] = [
  update("crash loop", CRASHES, CRASH_LOOP),
  update("absent image", { pullError: "absent" }, /web:2.*not found/s),
  {
    name: "missing Secret",
    cause: /secret "token" not found/,
    before: releaseWeb,
    objects: (namespace) => [
      web(namespace, NEXT, { container: { ...PROBED, envFrom: [{ secretRef: { name: "token" } }] } }),
    ],
  },
  {
    name: "crashing StatefulSet",
    cause: CRASH_LOOP,
    images: () => ({ [DATABASE]: CRASHES }),
    objects: (namespace) => [statefulSet(namespace, "database", { image: DATABASE, container: PROBED })],
  },
  {
    name: "no probe, and ready for a moment",
    cause: CRASH_LOOP,
    images: () => ({ [NEXT]: CRASHES }),
    before: releaseWeb,
    objects: (namespace) => [web(namespace, NEXT, { container: {}, replicas: 1 })],
  },
];

export const NEEDS_DATABASE: Scenario = {
  name: "crashing until its database is up",
  images: ({ kubelet }) => ({
    [DATABASE]: { readyAfter: LONG },
    [NEXT]: () => (kubelet.pods("database").some(isPodReady) ? {} : CRASHES),
  }),
  objects: (namespace) => [
    web(namespace, NEXT),
    statefulSet(namespace, "database", { image: DATABASE, container: PROBED, replicas: 1 }),
  ],
};

export const SLOW: Scenario[] = [
  { ...update("slow start", { readyAfter: LONG }), objects: (namespace) => [web(namespace, NEXT, { replicas: 1 })] },
  // The fourth pull comes after back-offs of 10, 20 and 40 s.
  update("rate-limited pull", ({ failedPulls }) => (failedPulls < 3 ? { pullError: "rateLimited" } : {})),
  {
    name: "waiting for a node",
    before: releaseWeb,
    objects: (namespace) => [web(namespace, NEXT, { podSpec: { nodeSelector: { pool: "large" } } })],
    after: ({ kubelet }) => kubelet.after(LONG, () => kubelet.addNode({ pool: "large" })),
  },
  NEEDS_DATABASE,
  {
    name: "one bad Pod among ready ones, which heals",
    images() {
      let bad: string | undefined;
      // The fifth start comes after back-offs of 0, 10, 20 and 40 s.
      return {
        [NEXT]: ({ pod, starts }) => ((bad ??= pod.metadata.name) === pod.metadata.name && starts < 4 ? CRASHES : {}),
      };
    },
    objects: (namespace) => [web(namespace, NEXT, { replicas: 3 })],
  },
];

const SHORT_DEADLINE = { spec: { progressDeadlineSeconds: 2 } };

/** Pushes Deployments that cannot come up, and waits until their controller has given up on each. */
async function exceedDeadline(pipeline: Pipeline, deployments: KubeObject[]) {
  const commit = await pipeline.push(deployments);
  for (const object of deployments) {
    await pipeline.plane.api.waitFor(object, (live) => {
      const observed = live.status.observedGeneration === live.metadata.generation;
      return observed && conditionOf(live, "Progressing")?.reason === "ProgressDeadlineExceeded";
    });
  }
  if (pipeline.controller) await pipeline.condition.until("Failed", { commit });
  // Conditions are dated in whole seconds, and nobody mends a failure in the second in which it happens.
  await nextSecond();
}

function mend(name: string, count: number, mendedImage: (index: number) => string): Scenario {
  const all = (namespace: string, image: (index: number) => string, options = {}) =>
    Array.from({ length: count }, (_, index) =>
      web(namespace, image(index), { replicas: 1, ...options }, `web-${index}`),
    );
  return {
    name,
    images: () => ({ [NEXT]: { pullError: "absent" } }),
    async before(pipeline) {
      await release(
        pipeline,
        all(pipeline.namespace, () => GOOD),
      );
      await exceedDeadline(
        pipeline,
        all(pipeline.namespace, () => NEXT, SHORT_DEADLINE),
      );
    },
    objects: (namespace) => all(namespace, mendedImage),
  };
}

const configured = (namespace: string) =>
  web(namespace, GOOD, {
    replicas: 1,
    container: { ...PROBED, envFrom: [{ configMapRef: { name: "settings" } }] },
    ...SHORT_DEADLINE,
  });

/** Pushes a Deployment that crash-loops, with a short `fail-after`, and waits until it has been called Failed. */
async function crashLoop(pipeline: Pipeline, ...others: KubeObject[]) {
  const commit = await pipeline.push([...others, annotated(web(pipeline.namespace, NEXT), { [FAIL_AFTER]: "3s" })]);
  if (pipeline.controller) await pipeline.condition.until("Failed", { commit });
  else assert.equal((await pipeline.wait(commit)).code, 2);
  await nextSecond();
}

/** The image crashes until the commit that corrects its settings has been applied. */
const CORRECTED_SETTINGS: Scenario = {
  name: "fix of a crash loop in another object",
  images: () => ({ [NEXT]: CRASHES }),
  before: (pipeline) => crashLoop(pipeline, configMap(pipeline.namespace, "settings")),
  objects: (namespace) => [configMap(namespace, "settings", { data: { key: "corrected" } }), web(namespace, NEXT)],
  after: ({ kubelet }) => (kubelet.images[NEXT] = {}),
};

export const MENDING: Scenario[] = [
  mend("revert of 1 Deployment", 1, () => GOOD),
  mend("fix of 1 Deployment", 1, () => FIXED),
  mend("revert of 10 Deployments and fix of 10", 20, (index) => (index % 2 ? FIXED : GOOD)),
  {
    name: "adding a missing ConfigMap",
    before: (pipeline) => exceedDeadline(pipeline, [configured(pipeline.namespace)]),
    objects: (namespace) => [configMap(namespace, "settings"), configured(namespace)],
  },
  {
    name: "revert of a crash loop",
    images: () => ({ [NEXT]: CRASHES }),
    before: (pipeline) => releaseWeb(pipeline).then(() => crashLoop(pipeline)),
    objects: (namespace) => [web(namespace, GOOD)],
  },
  CORRECTED_SETTINGS,
];

export const GOOD_COMMIT = update("good commit, with probes", {});

export interface Outcome {
  /** One for each `wait`, with the time from the push. */
  readonly exits: (Exit & { seconds: number })[];
  /** What the controller published for the commit. */
  readonly reasons: string[];
}

/** Starts each `wait` as the commit is pushed, as a pipeline would. */
export async function play(pipeline: Pipeline, scenario: Scenario, waits: WaitOptions[] = [{}]): Promise<Outcome> {
  Object.assign(pipeline.kubelet.images, scenario.images?.(pipeline));
  await scenario.before?.(pipeline);
  const commit = pipeline.nextCommit;
  const pushedAt = performance.now();
  const timed = waits.map(async (options) => {
    const exit = await pipeline.wait(commit, options);
    return { ...exit, seconds: (performance.now() - pushedAt) / 1000 };
  });
  const pushed = pipeline.push(scenario.objects(pipeline.namespace)).then(() => scenario.after?.(pipeline));
  const [exits] = await Promise.all([Promise.all(timed), pushed]);
  return { exits, reasons: await pipeline.condition.reasons(commit) };
}
