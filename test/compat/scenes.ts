// Each scene brings one sync, named after it, to a state of its own while a controller runs.
import { configMap, deployment, Reconciler, ROOT_NAMESPACE, setHealth, sha, twoMoreSeconds } from "../support/index.ts";
import type { Api, ConditionRecorder, KubeObject } from "../support/index.ts";
import { database, setPhase, SHOP } from "./cluster.ts";

export const [FIRST, SECOND] = [sha(1), sha(2)];

interface Stage {
  api: Api;
  reconciler: Reconciler;
  condition: ConditionRecorder;
  /** A Database with the scene's name. */
  db: KubeObject;
}

interface Scene {
  /** Merged into the sync, and into its group. */
  sync?: object;
  group?: object;
  play(stage: Stage): Promise<unknown>;
  /** The condition that it ends with. */
  reason: string;
  /** What a recording waits for as well. A change of message alone can take ten seconds to be written. */
  message?: RegExp;
}

const annotation = (key: string, value: string) => ({ metadata: { annotations: { [key]: value } } });

/** Applies a commit that holds the Database and these other objects. */
export async function rollOut(
  { api, reconciler, db }: Omit<Stage, "condition">,
  phase: Parameters<typeof setPhase>[2],
  others: KubeObject[] = [],
  commit = FIRST,
) {
  await reconciler.begin(commit, [db, ...others]);
  await setPhase(api, db, phase);
  await reconciler.finish();
}

export const SCENES = {
  "root-sync": {
    play: (stage) => rollOut(stage, "Ready", [configMap(SHOP, "settings")]),
    reason: "Succeeded",
  },
  failed: {
    async play(stage) {
      const web = deployment(SHOP, "web");
      await rollOut(stage, "Pending", [web]);
      await setHealth(stage.api, web, "failed");
    },
    reason: "Failed",
    message: /Deployment shop\/web: .*Database shop\/failed: /,
  },
  blocked: {
    async play({ reconciler }) {
      await reconciler.startCommit(FIRST);
      await reconciler.failSource();
    },
    reason: "Blocked",
  },
  unobservable: {
    group: annotation("configsync.gke.io/status", "disabled"),
    play: (stage) => rollOut(stage, "Ready"),
    reason: "Unobservable",
  },
  stalled: { play: ({ reconciler }) => reconciler.observeSpec("Stalled", "no such Secret"), reason: "Blocked" },
  reconciling: { play: ({ reconciler }) => reconciler.observeSpec("Reconciling"), reason: "Pending" },
  applying: { play: ({ reconciler }) => reconciler.startCommit(FIRST), reason: "Pending" },
  deleting: {
    sync: { metadata: { finalizers: ["configsync.gke.io/reconciler"] } },
    play: ({ api, reconciler }) => api.delete(reconciler.sync),
    reason: "Pending",
  },

  // The parts of the trailer.
  "same-commit": {
    async play(stage) {
      await rollOut(stage, "Ready");
      await stage.condition.until("Succeeded");
      await twoMoreSeconds();
      await stage.reconciler.changeSpec({ git: { dir: "prod" } });
    },
    reason: "Pending",
    message: /not been applied yet \[generation 2, same commit, /,
  },
  since: {
    // Pending comes first, so that `since` is earlier than the condition's lastTransitionTime.
    async play(stage) {
      await stage.reconciler.startCommit(FIRST);
      await stage.condition.until("Pending", { commit: FIRST });
      await twoMoreSeconds();
      await rollOut(stage, "Pending");
    },
    reason: "InProgress",
    message: /phase is Pending.*, since \S+, spec \w+\]/,
  },
  "spec-since": {
    async play(stage) {
      await rollOut(stage, "Pending");
      await stage.condition.until("InProgress");
      await twoMoreSeconds();
      await rollOut(stage, "Pending", [], SECOND);
    },
    reason: "InProgress",
    message: /phase is Pending.*, spec \w+ since \S+\]/,
  },
  // Its sidecar runs with a soak. A standalone controller, which has none, would call it Succeeded.
  sidecar: { play: (stage) => rollOut(stage, "Ready"), reason: "InProgress", message: /soaking.*, sidecar\]/ },

  // The annotations.
  deadline: {
    sync: annotation("config-sync-stabilizer/deadline", "1s"),
    play: (stage) => rollOut(stage, "Pending"),
    reason: "TimedOut",
  },
  soak: {
    sync: annotation("config-sync-stabilizer/soak", "1h30m"),
    play: (stage) => rollOut(stage, "Ready"),
    reason: "InProgress",
    message: /1h30m/,
  },
  grace: {
    sync: annotation("config-sync-stabilizer/grace", "1h"),
    play: (stage) => rollOut(stage, "Ready"),
    reason: "Succeeded",
  },
  ignore: {
    play: (stage) =>
      rollOut({ ...stage, db: database("ignore", annotation("config-sync-stabilizer/ignore", "true")) }, "Failed"),
    reason: "Succeeded",
  },
} satisfies Record<string, Scene>;

export type SceneName = keyof typeof SCENES;

/** `root-sync` is a RootSync, and all the others are RepoSyncs. */
export const placeOf = (name: string) => ({ name, namespace: name === "root-sync" ? ROOT_NAMESPACE : SHOP });

/** Creates the scene's sync, and waits until the controller has published the condition that the scene ends with. */
export async function play(api: Api, name: SceneName, { awaitMessage = false } = {}): Promise<Stage> {
  const scene: Scene = SCENES[name];
  const reconciler = await Reconciler.create(api, { ...placeOf(name), sync: scene.sync, group: scene.group });
  const stage = { api, reconciler, condition: await reconciler.record(), db: database(name) };
  await scene.play(stage);
  const message = awaitMessage ? scene.message : undefined;
  await stage.condition.until(scene.reason, { commit: reconciler.current, message });
  return stage;
}
