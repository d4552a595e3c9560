// Runs one Pod. Like the real kubelet, each sync first reports the status and then acts. So the reason why a start
// failed, such as CrashLoopBackOff, shows only at the next sync, 10 to 15 s later.
import type { KubeObject } from "../api.ts";
import { Clock, timestamp } from "./clock.ts";
import { Container, type Host, type Sandbox } from "./container.ts";
import { isInitialized, phaseOf, PodStatus } from "./pod-status.ts";
import { PodWriter } from "./pod-writer.ts";
import { mountErrors } from "./references.ts";

/** The kubelet asks the runtime once a second what has changed. */
const RELIST_PERIOD = 1000;
const retryPeriod = () => 10_000 * (1 + Math.random() / 2);
const MOUNT_BACK_OFF = { first: 500, longest: 122_000 };
const SHUTDOWN = 1000;

export class PodWorker implements Sandbox {
  readonly clock: Clock;
  readonly writer: PodWriter;
  readonly #containers: Container[];
  readonly #status = new PodStatus();
  #state: "unbound" | "mounting" | "running" | "ended" = "unbound";
  #deleting = false;
  #syncing = false;
  #syncAgain = false;
  #cancelRetry = () => {};

  constructor(
    readonly host: Host,
    public pod: KubeObject,
    timeScale: number,
  ) {
    this.clock = new Clock(timeScale);
    this.writer = new PodWriter(host.api, pod, this.clock);
    this.#containers = (["initContainers", "containers"] as const).flatMap((field) =>
      (pod.spec[field] ?? []).map((_: unknown, index: number) => new Container(this, field, index)),
    );
  }

  update(pod: KubeObject) {
    const specChanged = JSON.stringify(pod.spec) !== JSON.stringify(this.pod.spec);
    this.pod = pod;
    if (!pod.spec.nodeName) return;
    if (pod.metadata.deletionTimestamp) this.#delete();
    else if (this.#state === "unbound") void this.#admit();
    else if (specChanged) void this.#sync();
  }

  containerChanged() {
    this.clock.after(RELIST_PERIOD, () => void this.#sync());
  }

  probeChanged() {
    void this.#sync();
  }

  crash() {
    for (const container of this.#containers) if (container.role === "main") container.exit(1);
  }

  evict() {
    const message = "The node was low on resource: memory. Threshold quantity: 100Mi, available: 52Mi. ";
    const disruption = { type: "DisruptionTarget", status: "True", reason: "TerminationByKubelet", message };
    this.writer.event("Warning", "Evicted", message);
    const status = this.#end(137);
    const conditions = [...status.conditions, { ...disruption, lastTransitionTime: timestamp() }];
    this.writer.status({ ...status, phase: "Failed", reason: "Evicted", message, conditions });
  }

  stop() {
    this.#state = "ended";
    this.clock.stop();
    this.writer.stop();
  }

  /** Nothing in the status tells of a volume that cannot be mounted. */
  async #admit() {
    this.#state = "mounting";
    this.writer.status(this.#status.of(this.#containers, "Pending", false));
    for (let backOff = MOUNT_BACK_OFF.first; ; backOff = Math.min(backOff * 2, MOUNT_BACK_OFF.longest)) {
      const errors = await mountErrors(this.host.api, this.pod).catch(() => undefined);
      if (this.#state !== "mounting") return;
      if (errors?.length === 0) break;
      for (const error of errors ?? []) this.writer.event("Warning", "FailedMount", error);
      await this.clock.sleep(backOff);
    }
    this.#state = "running";
    // The start of the sandbox is a change too, so the first failure shows without the usual delay.
    this.containerChanged();
    await this.#sync({ report: false });
  }

  async #sync({ report = true } = {}): Promise<void> {
    if (this.#state !== "running") return;
    if (this.#syncing) return void (this.#syncAgain = true);
    this.#cancelRetry();
    const phase = phaseOf(this.#containers, false);
    if (phase === "Succeeded" || phase === "Failed") return this.writer.status(this.#end(0));
    if (report) this.writer.status(this.#status.of(this.#containers, phase, true));

    [this.#syncing, this.#syncAgain] = [true, false];
    const succeeded = await this.#startContainers().catch(() => false);
    this.#syncing = false;
    if (this.#syncAgain) return this.#sync();
    if (!succeeded) this.#cancelRetry = this.clock.after(retryPeriod(), () => void this.#sync());
  }

  async #startContainers(): Promise<boolean> {
    const initialized = this.#containers.some(({ role, hasRun }) => role === "main" && hasRun);
    let succeeded = true;
    for (const container of this.#containers) {
      const blocks = !initialized && container.role !== "main" && !isInitialized(container);
      if (!(await container.sync())) succeeded = false;
      if (blocks) break;
    }
    return succeeded;
  }

  /** Stops what still runs, and gives the Pod's last status. */
  #end(exitCode: number): any {
    this.#state = "ended";
    for (const container of this.#containers) container.exit(exitCode);
    return this.#status.of(this.#containers, phaseOf(this.#containers, true), false);
  }

  #delete() {
    if (this.#deleting) return;
    this.#deleting = true;
    const hadEnded = this.#state === "ended";
    this.#state = "ended";
    this.clock.after(SHUTDOWN, () => {
      if (!hadEnded) this.writer.status(this.#end(0));
      this.writer.delete();
    });
  }
}
