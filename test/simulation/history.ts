// What can happen in one run. A history is plain JSON, so that a failing one can be printed, shrunk and kept as a test.
import fc from "fast-check";
import { NAMES, type Name } from "./world/catalog.ts";

/** What becomes of an object that a commit changes. `flaky` is rejected by the server once, and `rejected` always. */
export type Fate = "healthy" | "slow" | "stuck" | "failing" | "flaky" | "rejected" | "removed";
export type Changes = Partial<Record<Name, Fate>>;

export const WATCHED = ["RootSync", "ResourceGroup", "Deployment", "ConfigMap", "Widget"] as const;
export type Watched = (typeof WATCHED)[number];

export type WriteFault = "conflict" | "lost reply" | "lost request" | "late";

export type Event =
  /** Commits that are pushed during an apply are skipped, but for the last. */
  | { do: "commit"; changes: Changes; broken?: "source" | "rendering" }
  /** The branch is reset to a commit that it was at before. */
  | { do: "rollback"; by: number }
  | { do: "re-sync" }
  | { do: "fail fetch"; for: number }
  /** New Helm values: other objects under the same commit. An invalid spec stalls the sync until the next. */
  | { do: "change spec"; changes: Changes; invalid?: boolean; quietly?: boolean }
  | { do: "replace pod" }
  | { do: "disturb"; name: Name; to: "Current" | "InProgress" | "Failed" | "deleted" | "recreated" }
  /** A third party writes a condition of its own. */
  | { do: "meddle"; with: "RootSync" | "ResourceGroup" }
  | { do: "erase condition" }
  | { do: "lag"; kind: Watched; by: number }
  | { do: "slow reads"; kind: Watched; by: number }
  | { do: "expire"; kind: Watched; as: "event" | "status" }
  | { do: "outage"; kind: Watched | "all"; for: number }
  | { do: "fail writes"; kind: "RootSync" | "ResourceGroup"; how: WriteFault; times: number }
  | { do: "restart"; down: number };

/** `after` is the milliseconds since the step before. */
export type Step = Event & { after: number };

export interface Setting {
  /** Decides the jitter of every delay, the engine's own included. */
  seed: number;
  reconciler: "stock" | "tokenless";
  /** Extended CRDs key their conditions by type, and declare the fields for generations. */
  crds: "stock" | "extended";
  mode: "sidecar" | "standalone";
  /** With `never`, no write to the group wakes the sync's pass. */
  groupStatus: "auto" | "never";
  /** About how long the reconciler takes over one request, and the controller. */
  pace: number;
  latency: number;
  /** How long a deleted Widget stays Terminating. */
  finalizer: number;
  /** Whether the Deployment `api` depends on the Widget. */
  dependency: boolean;
  /** The most objects that the server puts in a page. */
  page: number;
  soak: number;
  deadline: number;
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
  pace: 10,
  latency: 2,
  finalizer: 0,
  dependency: false,
  page: 500,
  soak: 0,
  deadline: 0,
  lags: {},
};

const one = fc.constantFrom;
const some = <T>(keys: readonly string[], value: fc.Arbitrary<T>, least: number, most: number) =>
  fc.array(fc.tuple(one(...keys), value), { minLength: least, maxLength: most }).map(Object.fromEntries);
const plain = <T extends object>(value: T) => ({ ...value });

const fate = one<Fate[]>("healthy", "healthy", "healthy", "slow", "stuck", "failing", "flaky", "rejected", "removed");
const changes = some(NAMES, fate, 0, 3);
const kind = one(...WATCHED);
const written = one("RootSync", "ResourceGroup");
const delay = one(0, 40, 300, 1500, 4000, 10_000);
const spell = one(50, 1000, 5000, 45_000);
const after = fc.oneof(one(8000, 2000, 15_000), fc.nat(150), fc.nat(3000));

function step(weight: number, name: Event["do"], fields: Record<string, fc.Arbitrary<unknown>> = {}) {
  return { weight, arbitrary: fc.record({ after, do: fc.constant(name), ...fields }).map(plain) as fc.Arbitrary<Step> };
}

const steps = fc.oneof(
  step(10, "commit", { changes }),
  step(1, "commit", { changes, broken: one("source", "rendering") }),
  step(2, "rollback", { by: one(1, 2) }),
  step(2, "re-sync"),
  step(1, "fail fetch", { for: spell }),
  step(3, "change spec", { changes, quietly: fc.boolean() }),
  step(1, "change spec", { changes, invalid: fc.boolean() }),
  step(1, "replace pod"),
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
);

export const histories = fc
  .record({
    steps: fc.array(steps, { maxLength: 12, size: "max" }),
    objects: some(NAMES, one<Fate[]>("healthy", "healthy", "healthy", "healthy", "slow", "stuck", "failing"), 0, 6),
    lags: some(WATCHED, delay, 0, 4),
    reconciler: one("stock", "stock", "tokenless"),
    crds: one("stock", "extended"),
    mode: one("sidecar", "standalone"),
    pace: one(10, 2, 60, 400),
    latency: one(2, 20, 150),
    finalizer: one(0, 1500, 9000, 1e9),
    dependency: fc.boolean(),
    page: one(500, 1),
    soak: one(0, 0, 0, 3000),
    deadline: one(0, 1_800_000, 1_800_000, 20_000),
    seed: fc.noShrink(fc.nat(9999)),
    groupStatus: one("auto", "auto", "auto", "never"),
  })
  .map(plain) as fc.Arbitrary<History>;
