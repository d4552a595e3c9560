// What can happen in one run. A history is plain JSON, so that a failing one can be printed, shrunk and kept as a test.
import fc from "fast-check";
import { NAMES, type Name } from "./world/catalog.ts";

/** The fates that are about a Deployment's Pods. */
const POD_FATES = [
  "crashing",
  "crashing, no probe",
  "crashing alone",
  "crashing, one node",
  "waits for a node",
  "absent image",
  "reads settings",
  "mounts settings",
  "rate-limited",
  "very slow",
  "no probe",
] as const;

/**
 * What becomes of an object that a commit changes. `flaky` is rejected by the server once, and `rejected` always.
 * `world/fates.ts` has the others.
 */
export type Fate =
  "healthy" | "slow" | "stuck" | "failing" | "flaky" | "rejected" | "removed" | (typeof POD_FATES)[number];
export type Changes = Partial<Record<Name, Fate>>;

export const WATCHED = ["RootSync", "ResourceGroup", "Deployment", "ConfigMap", "Widget", "Pod", "ReplicaSet"] as const;
export type Watched = (typeof WATCHED)[number];

/** With `kill`, the write is stored, and its sender dies before the reply. */
export type WriteFault = "conflict" | "lost reply" | "lost request" | "late" | "kill";

export type ReceiverName = "marks" | "chat" | "audit";
/** With `lost reply` and `kill` the request is taken, and with the others it is not. `kill` happens once. */
export type ReceiverFault = "down" | "error" | "rate limit" | "hang" | "lost reply" | "kill";

/** For a Deployment with Pods, `Failed` makes them all crash, `InProgress` makes one unready, and `Current` ends both. */
export type Disturbance = "Current" | "InProgress" | "Failed" | "one Pod crashes" | "deleted" | "recreated";

/** A time that outlasts every history. */
export const NEVER = 36_000_000;

export type Event =
  /** Commits that are pushed during an apply are skipped, but for the last. */
  | { do: "commit"; changes: Changes; broken?: "source" | "rendering" }
  /** A commit that gives the fate to every object which cannot come up, or to those that Pods need. */
  | { do: "fix" | "supply"; to: Fate }
  /** The branch is reset to a commit that it was at before. */
  | { do: "rollback"; by: number }
  | { do: "re-sync" }
  | { do: "fail fetch"; for: number }
  /** New Helm values: other objects under the same commit. An invalid spec stalls the sync until the next. */
  | { do: "change spec"; changes: Changes; invalid?: boolean; quietly?: boolean }
  | { do: "replace pod" }
  /** The reconciler dies just after so many more writes of its sharding client, and stays down for a time. */
  | { do: "crash client"; writes: number; down: number }
  /** Stock reports error 2005, or stops. */
  | { do: "fight"; on: boolean }
  | { do: "disturb"; name: Name; to: Disturbance }
  /** A third party writes a condition of its own. */
  | { do: "meddle"; with: "RootSync" | "ResourceGroup" }
  | { do: "erase condition" }
  | { do: "lag"; kind: Watched; by: number }
  | { do: "slow reads"; kind: Watched; by: number }
  | { do: "expire"; kind: Watched; as: "event" | "status" }
  | { do: "outage"; kind: Watched | "RolloutHistory" | "all"; for: number }
  | { do: "fail writes"; kind: "RootSync" | "ResourceGroup" | "RolloutHistory"; how: WriteFault; times: number }
  | { do: "fail receiver"; name: ReceiverName; how: ReceiverFault; for: number }
  /** The clock of the controller's node is set forward or back. */
  | { do: "step clock"; by: number }
  | { do: "restart"; down: number };

/** `after` is the milliseconds since the step before. */
export type Step = Event & { after: number };

export interface Setting {
  /** Decides the jitter of every delay, the engine's own included. */
  seed: number;
  reconciler: "stock" | "stock 1.20" | "tokenless";
  /** Whether it writes its inventory with the real inventory client, which shards it. */
  shards?: boolean;
  /** Extended CRDs key their conditions by type, and declare the fields for generations. */
  crds: "stock" | "extended";
  mode: "sidecar" | "standalone";
  /** With `never`, no write to the group wakes the sync's pass. */
  groupStatus: "auto" | "never";
  /** Whether the process keeps a RolloutHistory. */
  keepsRecord: boolean;
  /** Whether it also sends notifications. */
  notifies?: boolean;
  /** About how long the reconciler takes over one request, and the controller. */
  pace: number;
  latency: number;
  /** How long a deleted Widget stays Terminating. */
  finalizer: number;
  /** Whether the Deployment `api` depends on the Widget. */
  dependency: boolean;
  /** The most objects that the server puts in a page. */
  page: number;
  /** How long the reconciler waits for the objects that it has applied. */
  reconcileTimeout: number;
  /** Unless it is 0, `worker` is an operator, which installs the CRD of Widgets about this long after it is up. */
  crdAfter: number;
  /** Which Deployments have ReplicaSets and Pods. */
  pods: "none" | "web" | "all";
  replicas: number;
  progressDeadline: number;
  /** About how long a workload's controller keeps the last spec's failure under the new generation. */
  staleFor: number;
  /** An old one gives ImagePullBackOff no cause. */
  kubelet: "new" | "old";
  soak: number;
  deadline: number;
  failAfter: number;
  /** How far each machine's clock is ahead of the API server's at first. */
  skews: Partial<Record<"controller" | "reconciler" | "reconcilerManager" | "kubelet", number>>;
  /** How late each watch is at first. */
  lags: Partial<Record<Watched, number>>;
}

export interface History extends Setting {
  /** The first commit. */
  objects: Changes;
  steps: Step[];
}

/** The setting that shrinking tends to. */
export const PLAIN: Setting = {
  seed: 0,
  reconciler: "stock",
  crds: "stock",
  mode: "sidecar",
  groupStatus: "auto",
  keepsRecord: false,
  pace: 10,
  latency: 2,
  finalizer: 0,
  dependency: false,
  page: 500,
  reconcileTimeout: 4000,
  crdAfter: 0,
  pods: "none",
  replicas: 1,
  progressDeadline: NEVER,
  staleFor: 100,
  kubelet: "new",
  soak: 0,
  deadline: 0,
  failAfter: 60_000,
  skews: {},
  lags: {},
};

const one = fc.constantFrom;
const some = <T>(keys: readonly string[], value: fc.Arbitrary<T>, least: number, most: number) =>
  fc.array(fc.tuple(one(...keys), value), { minLength: least, maxLength: most }).map(Object.fromEntries);
const plain = <T extends object>(value: T) => ({ ...value });

const fate = one<Fate[]>("healthy", "healthy", "healthy", "slow", "stuck", "failing", "flaky", "rejected", "removed");
const changes = some(NAMES, fate, 0, 3);
const objects = some(NAMES, one<Fate[]>("healthy", "healthy", "healthy", "healthy", "slow", "stuck", "failing"), 0, 6);
const kind = one(...WATCHED);
const written = one("RootSync", "ResourceGroup");
const delay = one(0, 40, 300, 1500, 4000, 10_000);
const skew = one(40_000, -40_000, 600, -600, 7000, -7000, 3_600_000, -3_600_000);
const spell = one(50, 1000, 5000, 45_000);
const after = fc.oneof(one(8000, 2000, 15_000), fc.nat(150), fc.nat(3000));
/** About as long as the controller's clocks run. */
const minute = fc.oneof(one(90_000, 150_000), fc.integer({ min: 50_000, max: 80_000 }));
const deployment = one("web", "web", "worker", "api");

/** The changes, and over them some that are about Pods. */
const withPods = (others: fc.Arbitrary<Changes>, least: number) =>
  fc
    .tuple(
      others,
      some(["web", "web", "worker", "api"], one(...POD_FATES), least, 2),
      some(["db"], one("very slow"), 0, 1),
    )
    .map(([first, pods, db]) => ({ ...db, ...first, ...pods }));

function step(weight: number, name: Event["do"], fields: Record<string, fc.Arbitrary<unknown>> = {}) {
  return { weight, arbitrary: fc.record({ after, do: fc.constant(name), ...fields }).map(plain) as fc.Arbitrary<Step> };
}

const STEPS = [
  step(10, "commit", { changes }),
  step(1, "commit", { changes, broken: one("source", "rendering") }),
  step(2, "rollback", { by: one(1, 2) }),
  step(2, "re-sync"),
  step(1, "fail fetch", { for: spell }),
  step(3, "change spec", { changes, quietly: fc.boolean() }),
  step(1, "change spec", { changes, invalid: fc.boolean() }),
  step(1, "replace pod"),
  step(3, "fight", { on: one(true, true, false) }),
  step(5, "disturb", { name: one(...NAMES), to: one("Current", "InProgress", "Failed", "deleted", "recreated") }),
  step(1, "meddle", { with: written }),
  step(1, "erase condition"),
  step(3, "lag", { kind, by: delay }),
  step(3, "slow reads", { kind, by: delay }),
  step(2, "expire", { kind, as: one("event", "status") }),
  step(2, "outage", { kind: one(...WATCHED, "all"), for: spell }),
  step(3, "fail writes", {
    kind: written,
    how: one("conflict", "lost reply", "lost request", "late"),
    times: one(1, 2, 7),
  }),
  step(3, "restart", { down: one(0, 500, 5000, 20_000) }),
  step(2, "step clock", { by: skew }),
  step(2, "fix", { to: one("healthy", "slow") }),
];

const mend = one<Fate[]>("healthy", "healthy", "slow", "very slow", "no probe");
const supply = step(2, "supply", { after: fc.oneof(minute, after), to: mend });
const POD_STEPS = [
  step(6, "commit", { changes: withPods(changes, 1) }),
  step(3, "commit", { after: minute, changes }),
  step(5, "fix", { after: minute, to: mend }),
  supply,
  step(3, "rollback", { after: minute, by: one(1) }),
  step(4, "disturb", { name: deployment, to: one("Failed", "Failed", "one Pod crashes") }),
  step(2, "disturb", { after: minute, name: deployment, to: one("Current") }),
  step(2, "restart", { after: minute, down: one(0, 20_000) }),
  step(1, "re-sync", { after: minute }),
  step(2, "lag", { kind: one("Pod"), by: delay }),
  step(1, "outage", { after: fc.oneof(minute, after), kind: one("Pod"), for: spell }),
];

const SETTING = {
  lags: some(WATCHED, delay, 0, 4),
  skews: some(["controller", "controller", "reconciler", "reconcilerManager", "kubelet"], skew, 0, 2),
  reconciler: one("stock", "stock 1.20", "tokenless"),
  crds: one("stock", "extended"),
  mode: one("sidecar", "standalone"),
  pace: one(10, 2, 60, 400),
  latency: one(2, 20, 150),
  finalizer: one(0, 1500, 9000, 1e9),
  dependency: fc.boolean(),
  page: one(500, 1),
  reconcileTimeout: one(4000, 4000, 20_000),
  crdAfter: one(0, 0, 0, 0, 0, 1000, 40_000, 100_000),
  replicas: one(1, 2),
  staleFor: one(100, 20, 1500),
  soak: one(0, 0, 0, 3000),
  deadline: one(0, NEVER, NEVER, 20_000),
  failAfter: one(60_000, 60_000, 60_000, 15_000, 90_000, 0),
  seed: fc.noShrink(fc.nat(9999)),
  groupStatus: one("auto", "auto", "auto", "never"),
};

const withoutPods = fc.record({
  steps: fc.array(fc.oneof(...STEPS), { maxLength: 12, size: "max" }),
  objects,
  ...SETTING,
});

const POD_SETTING = {
  pods: one("all", "all", "web"),
  progressDeadline: one(NEVER, NEVER, 30_000),
  kubelet: one("new", "old"),
  ...SETTING,
  reconcileTimeout: one(4000, 20_000, 300_000),
};
const podSteps = (maxLength: number) => fc.array(fc.oneof(...STEPS, ...POD_STEPS), { maxLength, size: "max" });

const aboutPods = fc.record({ steps: podSteps(8), objects: withPods(objects, 0), ...POD_SETTING });

/** Pods lack another object, and a commit brings it. Chance alone would seldom get there. */
const supplied = fc.record({
  steps: fc.tuple(podSteps(1), supply.arbitrary, podSteps(3)).map((steps) => steps.flat()),
  objects: some(["web", "web", "api"], one("reads settings", "mounts settings", "crashing alone"), 1, 2),
  ...POD_SETTING,
});

export const histories = fc
  .oneof({ weight: 5, arbitrary: withoutPods }, { weight: 4, arbitrary: aboutPods }, supplied)
  .map((drawn) => ({ ...PLAIN, ...drawn }) as History);

const crash = step(1, "crash client", {
  after: fc.nat(150),
  writes: fc.integer({ min: 1, max: 24 }),
  down: one(0, 2000, 20_000),
}).arbitrary;
const healthy = some(NAMES, one<Fate[]>("healthy"), 0, 10);
/** A commit that takes many objects away or brings many, so that shards come and go. */
const resize = step(1, "commit", {
  changes: some(NAMES, one<Fate[]>("removed", "removed", "healthy"), 2, 8),
}).arbitrary;
const shardSteps = (others: fc.Arbitrary<Step>) => {
  const call = fc.oneof(resize, STEPS[0]!.arbitrary, others);
  const round = fc.oneof(fc.tuple(others), fc.tuple(resize), fc.tuple(crash, call));
  return fc.array(round, { maxLength: 6, size: "max" }).map((rounds) => rounds.flat());
};
const crowded = (others: fc.Arbitrary<Changes>) =>
  fc.tuple(healthy, others).map(([some, more]) => ({ ...some, ...more }));

/** Histories in which the inventory is sharded, and its client crashes. */
export const shardedHistories = fc
  .oneof(
    {
      weight: 5,
      arbitrary: fc.record({ steps: shardSteps(fc.oneof(...STEPS)), objects: crowded(objects), ...SETTING }),
    },
    fc.record({
      steps: shardSteps(fc.oneof(...STEPS, ...POD_STEPS)),
      objects: crowded(withPods(objects, 0)),
      ...POD_SETTING,
    }),
  )
  .map((drawn) => {
    const reconciler = drawn.reconciler === "stock" ? "stock" : "tokenless";
    return { ...PLAIN, ...drawn, reconciler, shards: true } as History;
  });

const brief = fc.oneof(fc.nat(150), fc.nat(3000), one(8000));
const faultyWrites = (kind: string, how: fc.Arbitrary<WriteFault>, times: fc.Arbitrary<number>) =>
  step(3, "fail writes", { after: fc.nat(150), kind: one(kind), how, times });
const RECORD_STEPS = [
  ...["RootSync", "RolloutHistory"].flatMap((kind) => [
    faultyWrites(kind, one("kill"), one(1, 1, 2)),
    faultyWrites(kind, one("lost reply", "lost reply", "lost request", "late"), one(1, 2, 4)),
  ]),
  step(3, "restart", { after: brief, down: one(0, 500, 5000, 20_000) }),
];

const receiver = one("marks", "chat", "audit");
const RECEIVER_STEPS = [
  step(14, "fail receiver", {
    after: fc.nat(150),
    name: receiver,
    how: one("down", "error", "rate limit", "hang", "lost reply"),
    for: one(1000, 20_000, 200_000),
  }),
  step(10, "fail receiver", { after: fc.nat(150), name: receiver, how: one("kill"), for: one(60_000) }),
];

/** Histories of so many commits that keep a RolloutHistory, with up to three other steps after each commit. */
export const recordedHistories = (commits: number, notifies = false) => {
  const faults = [...RECORD_STEPS, ...RECORD_STEPS, ...(notifies ? RECEIVER_STEPS : [])];
  const others = fc.array(fc.oneof(...STEPS.slice(1), ...faults), { maxLength: 3 });
  const round = fc.tuple(STEPS[0]!.arbitrary, others).map((steps) => steps.flat());
  const steps = fc.array(round, { minLength: commits, maxLength: commits }).map((rounds) => rounds.flat());
  return fc
    .record({ steps, objects, ...SETTING })
    .map((drawn) => ({ ...PLAIN, ...drawn, keepsRecord: true, notifies }) as History);
};
