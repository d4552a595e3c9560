// A namespace with a sync, a kubelet and perhaps a controller, to which commits are pushed. The benchmark uses it too.
import { Kubelet, Reconciler, sha, spawnCli, waitForObjects } from "../../support/index.ts";
import type { Child, ConditionRecorder, ControlPlane, Exit } from "../../support/index.ts";
import type { KubeletOptions, KubeObject, User } from "../../support/index.ts";

export const FAIL_AFTER = "config-sync-stabilizer/fail-after";

export interface PipelineOptions extends Omit<KubeletOptions, "namespace"> {
  /** Whether `stabilizer run` publishes the condition. Default true. */
  controller?: boolean;
  /** For `run`, and for a `wait` that computes its own verdict. */
  flags?: string[];
  syncAnnotations?: Record<string, string>;
  user?: User;
  /** A proxy that the controller and `wait` go through. */
  server?: string;
  /** Starts another build than the one under test. */
  spawn?: (args: string[]) => Child;
}

export interface WaitOptions {
  /** Default: only if there is no controller. */
  live?: boolean;
  flags?: string[];
  timeoutSeconds?: number;
}

export class Pipeline {
  namespace!: string;
  user!: User;
  kubelet!: Kubelet;
  reconciler!: Reconciler;
  condition!: ConditionRecorder;
  controller: Child | undefined;
  readonly #options: PipelineOptions;
  readonly #children: Child[] = [];
  #kubeconfig = "";
  #commits = 0;
  #objectWait = { timeout: new AbortController(), finished: Promise.resolve() as Promise<unknown> };

  constructor(
    readonly plane: ControlPlane,
    options: PipelineOptions,
  ) {
    this.#options = options;
  }

  async start(): Promise<this> {
    const { plane } = this;
    const { controller = true, syncAnnotations: annotations, user = plane.users.withAllRights() } = this.#options;
    const namespace = (this.namespace = await plane.namespace());
    this.user = user;
    this.#kubeconfig = plane.kubeconfig({ user, server: this.#options.server });
    this.kubelet = await Kubelet.start(plane.api, { ...this.#options, namespace });
    this.reconciler = await Reconciler.create(plane.api, { namespace, sync: { metadata: { annotations } } });
    this.condition = await this.reconciler.record();
    if (controller) await this.startController();
    return this;
  }

  async startController() {
    this.controller = this.#spawn(["run", ...(this.#options.flags ?? [])]);
    await this.controller.waitForOutput(/"msg":"started"/);
  }

  /** The commit that the next push will make. */
  get nextCommit(): string {
    return sha(this.#commits + 1);
  }

  /**
   * Applies a commit, and leaves the reconciler waiting for its objects with Syncing True, as the real one does.
   * If it is still waiting for the last commit's, that wait times out first.
   */
  async push(objects: KubeObject[], apply = () => this.reconciler.applyObjects()): Promise<string> {
    await this.#timeOutObjectWait();
    const commit = sha(++this.#commits);
    await this.reconciler.startCommit(commit);
    await this.reconciler.resetInventory(objects);
    await apply();
    const timeout = new AbortController();
    const outcomes = waitForObjects(this.plane.api, objects, timeout.signal);
    this.#objectWait = { timeout, finished: outcomes.then((outcomes) => this.reconciler.finish(outcomes)) };
    return commit;
  }

  /** The reconciler applies the present commit once more. */
  async resync(objects: KubeObject[]) {
    await this.#timeOutObjectWait();
    await this.reconciler.begin(this.reconciler.current, objects);
    await this.reconciler.finish(await waitForObjects(this.plane.api, objects, AbortSignal.abort()));
  }

  /** The reasons that the controller has published, for one commit or all. Pending is left out, as it may be skipped. */
  async reasons(commit?: string): Promise<string[]> {
    return (await this.condition.reasons(commit)).filter((reason) => reason !== "Pending");
  }

  /** Runs `stabilizer wait` for a commit. */
  wait(commit: string, { live, flags = [], timeoutSeconds = 200 }: WaitOptions = {}): Promise<Exit> {
    const judging = live || !this.controller ? (this.#options.flags ?? []) : [];
    const target = [this.reconciler.sync.metadata.name!, "--commit", commit, "--timeout", `${timeoutSeconds}s`];
    const child = this.#spawn(["wait", ...target, ...(live ? ["--live"] : []), ...judging, ...flags]);
    return child.waitForExit((timeoutSeconds + 30) * 1000);
  }

  async stop() {
    await Promise.all(this.#children.map((child) => child.stop("SIGKILL")));
    await this.#timeOutObjectWait();
    this.condition?.stop();
    this.kubelet?.stop();
  }

  #timeOutObjectWait() {
    this.#objectWait.timeout.abort();
    return this.#objectWait.finished;
  }

  #spawn(args: string[]): Child {
    const { spawn = spawnCli } = this.#options;
    const child = spawn([...args, "--kubeconfig", this.#kubeconfig, "--namespace", this.namespace]);
    this.#children.push(child);
    return child;
  }
}
