import type { TestContext } from "vitest";
import {
  ApiProxy,
  configMap,
  deployment,
  Reconciler,
  sha,
  startStabilizer,
  type AuditFilter,
  type ConditionRecorder,
  type ControlPlane,
  type KubeObject,
  type ReconcilerOptions,
  type Stabilizer,
  type User,
} from "../../support/index.ts";

export const STABILIZER_MANAGER = "configsync.gke.io/stabilizing-controller";
export const STOCK_GROUP_MANAGER = "configsync.gke.io/resource-group-controller";

export interface ScenarioOptions extends ReconcilerOptions {
  flags?: string[];
  /** Annotations on the sync, without their `config-sync-stabilizer/` prefix. */
  settings?: Record<string, string>;
  user?: User;
  /** Puts `proxy` between the controller and the API server. */
  proxied?: boolean;
}

/** One test's world: a namespace, a sync in it, and a controller of its own that sees only that namespace. */
export class Scenario {
  namespace!: string;
  user!: User;
  stabilizer!: Stabilizer;
  reconciler!: Reconciler;
  condition!: ConditionRecorder;
  proxy!: ApiProxy;
  /** A Deployment and a ConfigMap, not yet applied. */
  web!: KubeObject;
  settings!: KubeObject;
  readonly #plane: ControlPlane;
  #flags: string[] = [];
  #canary?: { reconciler: Reconciler; condition: ConditionRecorder };

  private constructor(plane: ControlPlane) {
    this.#plane = plane;
  }

  static async start(plane: ControlPlane, { onTestFinished }: TestContext, options: ScenarioOptions = {}) {
    const scenario = new Scenario(plane);
    onTestFinished(() => scenario.#stop());
    await scenario.#start(options);
    return scenario;
  }

  async #start({ flags = [], settings = {}, user, proxied, ...options }: ScenarioOptions) {
    const plane = this.#plane;
    const namespace = (this.namespace = options.namespace ?? (await plane.namespace()));
    this.user = user ?? plane.users.withAllRights();
    this.web = deployment(namespace, "web");
    this.settings = configMap(namespace, "settings");
    if (proxied) this.proxy = await ApiProxy.start(plane);
    const annotations = Object.fromEntries(
      Object.entries(settings).map(([name, value]) => [`config-sync-stabilizer/${name}`, value]),
    );
    const sync = { metadata: { annotations } };
    this.reconciler = await Reconciler.create(plane.api, { sync, ...options, namespace });
    this.condition = await this.reconciler.record();
    const kubeconfig = plane.kubeconfig({ user: this.user, server: this.proxy?.server });
    this.#flags = ["--kubeconfig", kubeconfig, "--namespace", namespace, ...flags];
    this.stabilizer = await startStabilizer(this.#flags);
  }

  async #stop() {
    this.condition?.stop();
    this.#canary?.condition.stop();
    await this.stabilizer?.stop("SIGKILL");
    this.proxy?.stop();
  }

  /** Plays a commit that comes up, and waits until the condition says so. */
  async succeed(commit: string, objects = [this.web, this.settings]) {
    await this.reconciler.commit(commit, objects);
    return this.condition.until("Succeeded", { commit });
  }

  async restart(whileDown?: () => Promise<unknown>) {
    await this.stabilizer.stop();
    await whileDown?.();
    this.stabilizer = await startStabilizer(this.#flags);
  }

  /**
   * Returns once the controller has acted on every change so far to syncs, groups, Deployments and ConfigMaps.
   * A second sync rolls out a commit through the same watches, and its success shows that they have caught up.
   */
  async settle() {
    const { namespace } = this;
    if (!this.#canary) {
      const reconciler = await Reconciler.create(this.#plane.api, { namespace, name: "canary" });
      this.#canary = { reconciler, condition: await reconciler.record() };
    }
    const commit = sha(`after ${this.#canary.reconciler.current}`);
    await this.#canary.reconciler.commit(commit, [deployment(namespace, "canary"), configMap(namespace, "canary")]);
    await this.#canary.condition.until("Succeeded", { commit });
    await this.stabilizer.idle();
    await this.condition.history.catchUp();
  }

  /** The controller's attempts to write the sync or its group. */
  async writes(filter: AuditFilter = {}) {
    const name = this.reconciler.sync.metadata.name;
    return this.#plane.audit.writes({ user: this.user.name, name, ...filter });
  }
}
