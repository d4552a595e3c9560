import { timestamp, type Json, type Ref } from "../cluster/kinds.ts";
import type { Store } from "../cluster/store.ts";
import type { Fate, Setting } from "../history.ts";
import { jitter, serverNow, skews, type Random } from "../virtual-time.ts";
import { REFS } from "./catalog.ts";
import { BEHAVIOURS, type Behaviour } from "./fates.ts";
import { refOf } from "./owners.ts";
import { podStatus, pullError, unschedulable, type Container, type PodState } from "./pod-status.ts";

export interface Node {
  readonly store: Store;
  readonly setting: Setting;
  readonly random: Random;
  /** Whether each back-off from now on outlasts the history. */
  readonly tired: boolean;
  /** Whether the workload that a Deployment's Pods need is up. */
  isServed(deployment: string): boolean;
}

/** Something that befalls a Pod whatever its template says. */
export type Ailment = "crashes" | "unready";

/** Yields the time to wait. After Infinity, it goes on when the Pod's ailment changes. */
type Routine = Generator<number>;

/** The kubelet's back-off for restarts and for pulls, and the one for mounts. */
const backOff = (failures: number) => Math.min(10_000 * 2 ** (failures - 1), 300_000);
const mountBackOff = (failures: number) => Math.min(500 * 2 ** (failures - 1), 122_000);
/** About how often the kubelet tries a Pod again after an error that has no back-off. */
const RESYNC = 12_000;
/** How long a container that crashes runs first. */
const CRASHES_AFTER = 2000;
/** How many pulls of a Pod a rate limit refuses. They take 70 s. */
const REFUSED_PULLS = 3;
/** About how long a new node takes to come. */
const NEW_NODE = 100_000;

/** What the kubelet does for one Pod. */
export class PodWorker {
  readonly deployment: string;
  readonly #node: Node;
  readonly #ref: Ref;
  readonly #behaviour: Behaviour;
  readonly #routine: Routine;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #ailment: Ailment | undefined;
  #state: PodState = { ready: false, crashes: 0, running: false };
  #container: Container = { state: {}, restartCount: 0 };

  constructor(node: Node, pod: Json) {
    this.deployment = pod.metadata.labels.app;
    this.#node = node;
    this.#ref = refOf(pod);
    this.#behaviour = BEHAVIOURS[pod.spec.fate as Fate];
    this.#routine = this.#live();
    this.#wait(jitter(30, node.random));
  }

  /** Whether it is ready for a moment in each round of a crash loop. */
  get flickers(): boolean {
    return this.#isDoomed() && !this.#state.lacks && this.#behaviour.readyAfter === undefined;
  }

  /** Whether it will do anything but repeat the same failure. */
  get busy(): boolean {
    const { lacks, crashes } = this.#state;
    if (lacks === "settings") return !this.#lacksSettings();
    const repeats = lacks === "image" || (crashes >= 2 && this.#isDoomed());
    return this.#timer !== undefined && (this.#node.tired || !repeats);
  }

  afflict(ailment: Ailment | undefined) {
    this.#ailment = ailment;
    if (this.#timer === undefined) this.#wait(1);
  }

  stop() {
    clearTimeout(this.#timer);
  }

  #wait(time: number) {
    this.#timer = time === Infinity ? undefined : setTimeout(() => this.#wait(this.#routine.next().value), time);
  }

  #isDoomed(): boolean {
    const { crashes } = this.#behaviour;
    const alone = crashes === "alone" && !this.#state.ready && !this.#node.isServed(this.deployment);
    return crashes === "always" || alone || this.#ailment === "crashes";
  }

  #lacksSettings(): boolean {
    return this.#node.store.get(REFS.settings) === undefined;
  }

  *#live(): Routine {
    yield* this.#schedule();
    this.#showWaiting("ContainerCreating");
    yield* this.#mount();
    yield* this.#pull();
    for (;;) {
      yield* this.#configure();
      yield* this.#run();
      yield* this.#crash();
    }
  }

  *#schedule(): Routine {
    const { store, random } = this.#node;
    const { scheduled } = this.#behaviour;
    const pod = store.get(this.#ref);
    const never = scheduled === "one" && pod.spec.ordinal > 0;
    if (never || scheduled === "late") {
      store.setStatus(this.#ref, unschedulable(pod));
      do yield never ? Infinity : jitter(NEW_NODE, random);
      while (never);
    }
    store.put(this.#ref, { spec: { ...pod.spec, nodeName: "node" } });
  }

  *#mount(): Routine {
    for (let failures = 1; this.#behaviour.settings === "volume" && this.#lacksSettings(); failures++) {
      this.#warn("FailedMount", 'MountVolume.SetUp failed for volume "config" : configmap "settings" not found');
      // The Pod's status does not change, so the note is written only once.
      this.#show({}, { lacks: "settings" });
      yield mountBackOff(failures);
    }
  }

  *#pull(): Routine {
    const { pull } = this.#behaviour;
    const { store, random, setting } = this.#node;
    const { image } = store.get(this.#ref).spec.containers[0];
    yield jitter(200, random);
    for (let failures = 1; pull && (pull === "absent" || failures <= REFUSED_PULLS); failures++) {
      const error = pullError(image, pull);
      const lacks = pull === "absent" ? "image" : undefined;
      this.#warn("Failed", `Failed to pull image "${image}": ${error}`);
      this.#showWaiting("ErrImagePull", error, lacks);
      yield 1000;
      const cause = setting.kubelet === "old" ? "" : `: ErrImagePull: ${error}`;
      this.#showWaiting("ImagePullBackOff", `Back-off pulling image "${image}"${cause}`, lacks);
      yield this.#node.tired ? Infinity : backOff(failures) - 1000 + jitter(200, random);
    }
  }

  *#configure(): Routine {
    while (this.#behaviour.settings === "env" && this.#lacksSettings()) {
      this.#showWaiting("CreateContainerConfigError", 'configmap "settings" not found', "settings");
      yield RESYNC + jitter(1000, this.#node.random);
    }
  }

  /** Ends when the container is about to crash. */
  *#run(): Routine {
    const { readyAfter } = this.#behaviour;
    const { random } = this.#node;
    const container = {
      state: { running: { startedAt: timestamp(skews.kubelet) } },
      restartCount: this.#state.crashes,
    };
    this.#show(container, { running: true, startedAt: serverNow(), ready: readyAfter === undefined, lacks: undefined });
    if (this.#isDoomed()) return yield jitter(CRASHES_AFTER, random);
    if (readyAfter === undefined) {
      while (this.#ailment !== "crashes") yield Infinity;
      return;
    }
    if (readyAfter < Infinity) yield jitter(readyAfter, random);
    while (this.#ailment !== "crashes") {
      this.#show({}, { ready: readyAfter < Infinity && this.#ailment !== "unready" });
      yield Infinity;
    }
  }

  /** The first restart is at once, and the others back off. */
  *#crash(): Routine {
    const { startedAt } = this.#container.state.running;
    const state = { terminated: { exitCode: 1, reason: "Error", startedAt, finishedAt: timestamp(skews.kubelet) } };
    const crashes = this.#state.crashes + 1;
    this.#show({ state }, { running: false, ready: false, crashes });
    yield jitter(600, this.#node.random);
    this.#container = { ...this.#container, lastState: state };
    if (crashes === 1) return;
    const wait = backOff(crashes - 1);
    this.#showWaiting("CrashLoopBackOff", `back-off ${wait / 1000}s restarting failed container=app`);
    yield this.#node.tired ? Infinity : wait;
  }

  #showWaiting(reason: string, message?: string, lacks?: PodState["lacks"]) {
    this.#show({ state: { waiting: { reason, message } } }, { lacks });
  }

  #show(container: Partial<Container>, state: Partial<PodState>) {
    const { store } = this.#node;
    this.#container = { ...this.#container, ...container };
    this.#state = { ...this.#state, ...state };
    store.setStatus(this.#ref, podStatus(store.get(this.#ref), this.#container, this.#state));
  }

  #warn(reason: string, message: string) {
    const { store } = this.#node;
    const { kind, namespace, name } = this.#ref;
    const ref = { group: "", kind: "Event", namespace, name: `${name}.${reason}` };
    const { count = 0, firstTimestamp = timestamp(skews.kubelet) } = store.get(ref) ?? {};
    const { uid } = store.get(this.#ref).metadata;
    const fieldPath = reason === "Failed" ? "spec.containers{app}" : undefined;
    store.put(ref, {
      ...{
        type: "Warning",
        reason,
        message,
        count: count + 1,
        firstTimestamp,
        lastTimestamp: timestamp(skews.kubelet),
      },
      metadata: { managedFields: [{ manager: "kubelet", operation: "Update", time: timestamp() }] },
      involvedObject: { kind, namespace, name, uid, fieldPath },
    });
  }
}
