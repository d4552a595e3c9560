// What each fate means: for a Deployment's Pods, and for a workload that has none.
import type { Json } from "../cluster/kinds.ts";
import type { Fate, Setting } from "../history.ts";
import { REFS, type Name, type Phase } from "./catalog.ts";

export interface Behaviour {
  /** How long the container takes to pass its readiness probe. It has no probe if this is undefined. */
  readonly readyAfter?: number;
  /** `alone` is for as long as the workload that it needs is not up. */
  readonly crashes?: "always" | "alone";
  /** `late` is after a while, and `one` is for a single Pod of each ReplicaSet. */
  readonly scheduled?: "late" | "one";
  readonly pull?: "absent" | "rate-limited";
  /** How it takes the ConfigMap `settings`. */
  readonly settings?: "env" | "volume";
  readonly progressDeadline?: number;
  /** Without Pods: how long a rollout takes and how it ends. It does not end if this is undefined. */
  readonly rollout?: readonly [number, Phase];
}

const HEALTHY: Behaviour = { readyAfter: 300, rollout: [300, "Current"] };
const FAILS = [2000, "Failed"] as const;

export const BEHAVIOURS: Record<Fate, Behaviour> = {
  healthy: HEALTHY,
  flaky: HEALTHY,
  rejected: HEALTHY,
  removed: HEALTHY,
  slow: { readyAfter: 8000, rollout: [8000, "Current"] },
  "very slow": { readyAfter: 100_000, rollout: [100_000, "Current"] },
  stuck: { readyAfter: Infinity },
  failing: { readyAfter: Infinity, progressDeadline: 2000, rollout: FAILS },
  "no probe": { rollout: HEALTHY.rollout },
  crashing: { readyAfter: 300, crashes: "always", rollout: FAILS },
  "crashing, no probe": { crashes: "always", rollout: FAILS },
  "crashing alone": { ...HEALTHY, crashes: "alone" },
  "crashing, one node": { readyAfter: 300, crashes: "always", scheduled: "one", rollout: FAILS },
  "waits for a node": { ...HEALTHY, scheduled: "late" },
  "absent image": { readyAfter: 300, pull: "absent", rollout: FAILS },
  "rate-limited": { ...HEALTHY, pull: "rate-limited" },
  "reads settings": { ...HEALTHY, settings: "env" },
  "mounts settings": { ...HEALTHY, settings: "volume" },
};

/** The workload without which a Deployment of the fate `crashing alone` crashes. */
export const neededBy = (name: string): Name => (name === "web" ? "db" : "web");

export const templateHash = (edition: string) => edition.replace(/\W|f+$/g, "");

export const replicaSetOf = ({ metadata, spec }: Json) =>
  `${metadata.name}-${templateHash(spec.edition)}-${metadata.uid.slice(4)}`;

/** An object's spec. `fate` and `edition` are the model's own notes, which no health rule reads. */
export function specFor(name: Name, fate: Fate, edition: string, setting: Setting): Json {
  if (REFS[name].kind !== "Deployment") return { fate, edition };
  const { readyAfter, settings, progressDeadline = setting.progressDeadline } = BEHAVIOURS[fate];
  const container = {
    name: "app",
    image: `registry.example/${name}:${templateHash(edition)}`,
    ...(readyAfter !== undefined && { readinessProbe: { tcpSocket: { port: 8080 } } }),
    ...(settings === "env" && { envFrom: [{ configMapRef: { name: "settings" } }] }),
  };
  const volumes = settings === "volume" ? [{ name: "config", configMap: { name: "settings" } }] : undefined;
  return {
    replicas: setting.replicas,
    selector: { matchLabels: { app: name } },
    progressDeadlineSeconds: progressDeadline / 1000,
    template: {
      metadata: { labels: { app: name } },
      spec: { restartPolicy: "Always", containers: [container], volumes },
    },
    fate,
    edition,
  };
}
