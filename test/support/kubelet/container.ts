// One container of a Pod: its pulls, its runs, the back-off between them, and the status that they add up to.
import { randomBytes } from "node:crypto";
import type { Api, KubeObject } from "../api.ts";
import { timestamp, type Clock } from "./clock.ts";
import { isValidImageName, PULL_ERRORS, type Behaviour, type Image } from "./images.ts";
import type { PodWriter } from "./pod-writer.ts";
import { environmentError } from "./references.ts";

/** What the Pods of one kubelet share. */
export interface Host {
  readonly api: Api;
  readonly images: Readonly<Record<string, Image>>;
  readonly pulled: Set<string>;
  readonly backOffRepeatsPullError: boolean;
}

/** What a container needs of its Pod's worker. */
export interface Sandbox {
  readonly host: Host;
  readonly pod: KubeObject;
  readonly clock: Clock;
  readonly writer: PodWriter;
  containerChanged(): void;
  probeChanged(): void;
}

interface Run {
  containerID: string;
  image: string;
  startedAt: number;
  probesPass: boolean;
  exit?: { exitCode: number; reason: string; finishedAt: number };
}

interface Waiting {
  reason: string;
  message: string;
}

/** Restarts and pulls both back off for 10 s, doubling up to 5 minutes. */
const nextBackOff = (previous: number) => Math.min(previous * 2 || 10_000, 300_000);
/** A container that has run for this long starts again with no back-off. */
const BACK_OFF_RESET = 600_000;

export class Container {
  readonly #sandbox: Sandbox;
  readonly #runs: Run[] = [];
  #image: string;
  #restartBackOff = 0;
  #pull = { failures: 0, backOff: 0, failedAt: 0, error: "" };
  /** Why the last attempt to start it failed. */
  #waiting: Waiting | undefined;

  constructor(
    sandbox: Sandbox,
    readonly field: "initContainers" | "containers",
    readonly index: number,
  ) {
    this.#sandbox = sandbox;
    this.#image = this.spec.image;
  }

  get spec(): any {
    return this.#sandbox.pod.spec[this.field][this.index];
  }

  get role(): "init" | "sidecar" | "main" {
    if (this.field === "containers") return "main";
    return this.spec.restartPolicy === "Always" ? "sidecar" : "init";
  }

  get hasRun(): boolean {
    return this.#runs.length > 0;
  }

  get exitCode(): number | undefined {
    return this.#runs.at(-1)?.exit?.exitCode;
  }

  get running(): boolean {
    return this.hasRun && this.exitCode === undefined;
  }

  get started(): boolean {
    return this.running && (!this.spec.startupProbe || this.#runs.at(-1)!.probesPass);
  }

  get ready(): boolean {
    if (this.role === "init") return this.exitCode === 0;
    return this.started && (!this.spec.readinessProbe || this.#runs.at(-1)!.probesPass);
  }

  /** Whether it has ended, and its restart policy leaves it so. */
  get finished(): boolean {
    if (this.exitCode === undefined || this.role === "sidecar") return false;
    const { restartPolicy } = this.#sandbox.pod.spec;
    if (restartPolicy === "Never") return true;
    return this.exitCode === 0 && (restartPolicy === "OnFailure" || this.role === "init");
  }

  /** Starts it if it should run and does not. False if that failed. */
  async sync(): Promise<boolean> {
    if (this.spec.image !== this.#image) {
      // Both back-offs are kept by image.
      this.#image = this.spec.image;
      this.#restartBackOff = this.#pull.backOff = 0;
      this.exit(0);
    }
    if (this.running || this.finished) return true;
    this.#waiting = this.#backOffRestart() ?? (await this.#pullImage()) ?? (await this.#configure());
    if (!this.#waiting) this.#run();
    return !this.#waiting;
  }

  /** Ends the present run, if there is one. */
  exit(exitCode: number, reason = exitCode === 0 ? "Completed" : "Error") {
    if (!this.running) return;
    this.#runs.at(-1)!.exit = { exitCode, reason, finishedAt: Date.now() };
    this.#sandbox.containerChanged();
  }

  status(): object {
    const [run, previous] = [this.#runs.at(-1), this.#runs.at(-2)];
    const initial = { reason: this.#sandbox.pod.spec.initContainers ? "PodInitializing" : "ContainerCreating" };
    // A container that has exited shows as terminated until an attempt to restart it has failed.
    const states =
      run && !this.#waiting
        ? { state: stateOf(run), lastState: stateOf(previous) }
        : { state: { waiting: this.#waiting ?? initial }, lastState: stateOf(run) };
    return {
      name: this.spec.name,
      image: run?.image ?? this.spec.image,
      imageID: run ? `${run.image}@sha256:${"0".repeat(64)}` : "",
      containerID: run?.containerID,
      ready: this.ready,
      started: this.started,
      restartCount: Math.max(this.#runs.length - 1, 0),
      ...states,
    };
  }

  #behaviour(): Behaviour {
    const { host, pod } = this.#sandbox;
    const image = host.images[this.#image] ?? {};
    if (typeof image !== "function") return image;
    return image({ pod, starts: this.#runs.length, failedPulls: this.#pull.failures });
  }

  #event(type: "Normal" | "Warning", reason: string, message: string) {
    this.#sandbox.writer.event(type, reason, message, `spec.${this.field}{${this.spec.name}}`);
  }

  /** The back-off counts from the exit, and begins only with the first restart. */
  #backOffRestart(): Waiting | undefined {
    const { clock, pod } = this.#sandbox;
    const run = this.#runs.at(-1);
    if (!run?.exit) return undefined;
    const down = clock.since(run.exit.finishedAt);
    if (clock.since(run.startedAt) - down > BACK_OFF_RESET) this.#restartBackOff = 0;
    if (down >= this.#restartBackOff) return void (this.#restartBackOff = nextBackOff(this.#restartBackOff));

    const { name } = this.spec;
    const podName = `${pod.metadata.name}_${pod.metadata.namespace}(${pod.metadata.uid})`;
    this.#event("Warning", "BackOff", `Back-off restarting failed container ${name} in pod ${podName}`);
    const message = `back-off ${clock.format(this.#restartBackOff)} restarting failed container=${name} pod=${podName}`;
    return { reason: "CrashLoopBackOff", message };
  }

  async #pullImage(): Promise<Waiting | undefined> {
    const { clock, host } = this.#sandbox;
    const image = this.#image;
    const fail = (reason: string, message: string) => {
      this.#event("Warning", "Failed", `Error: ${reason}`);
      return { reason, message };
    };
    if (!isValidImageName(image)) {
      const message = `Failed to apply default image tag "${image}": couldn't parse image name "${image}": invalid reference format`;
      this.#event("Warning", "InspectFailed", message);
      return fail("InvalidImageName", message);
    }
    if (host.pulled.has(image) && this.spec.imagePullPolicy !== "Always") return undefined;
    if (this.spec.imagePullPolicy === "Never") {
      const message = `Container image "${image}" is not present with pull policy of Never`;
      this.#event("Warning", "ErrImageNeverPull", message);
      return fail("ErrImageNeverPull", message);
    }
    if (clock.since(this.#pull.failedAt) < this.#pull.backOff) {
      const message = `Back-off pulling image "${image}"`;
      this.#event("Normal", "BackOff", message);
      const repeated = host.backOffRepeatsPullError ? `: ErrImagePull: ${this.#pull.error}` : "";
      return fail("ImagePullBackOff", message + repeated);
    }

    const { pullFor = 500, pullError } = this.#behaviour();
    this.#event("Normal", "Pulling", `Pulling image "${image}"`);
    await clock.sleep(pullFor);
    if (pullError) {
      const { failures, backOff } = this.#pull;
      const error = PULL_ERRORS[pullError](image);
      this.#pull = { failures: failures + 1, backOff: nextBackOff(backOff), failedAt: Date.now(), error };
      this.#event("Warning", "Failed", `Failed to pull image "${image}": ${error}`);
      return fail("ErrImagePull", error);
    }
    host.pulled.add(image);
    this.#event("Normal", "Pulled", `Successfully pulled image "${image}" in ${clock.format(pullFor)}`);
  }

  async #configure(): Promise<Waiting | undefined> {
    const message = await environmentError(this.#sandbox.host.api, this.#sandbox.pod, this.spec);
    if (!message) return undefined;
    this.#event("Warning", "Failed", `Error: ${message}`);
    return { reason: "CreateContainerConfigError", message };
  }

  #run() {
    const { clock, pod } = this.#sandbox;
    const runsToCompletion = this.role === "init" || (this.role === "main" && pod.spec.restartPolicy !== "Always");
    const {
      crashAfter,
      exitCode = 1,
      outOfMemory,
      readyAfter = crashAfter === undefined ? 1000 : Infinity,
      completeAfter = runsToCompletion ? 1000 : Infinity,
    } = this.#behaviour();
    const containerID = `containerd://${randomBytes(32).toString("hex")}`;
    const run: Run = { containerID, image: this.#image, startedAt: Date.now(), probesPass: false };
    this.#runs.push(run);
    this.#sandbox.containerChanged();

    clock.after(readyAfter, () => {
      run.probesPass = true;
      if (!run.exit && (this.spec.readinessProbe || this.spec.startupProbe)) this.#sandbox.probeChanged();
    });
    clock.after(crashAfter ?? completeAfter, () => {
      if (run.exit) return;
      if (crashAfter === undefined) this.exit(0);
      else if (outOfMemory) this.exit(137, "OOMKilled");
      else this.exit(exitCode);
    });
  }
}

function stateOf(run: Run | undefined): object {
  if (!run) return {};
  const { containerID, exit } = run;
  const startedAt = timestamp(run.startedAt);
  if (!exit) return { running: { startedAt } };
  return { terminated: { ...exit, containerID, startedAt, finishedAt: timestamp(exit.finishedAt) } };
}
