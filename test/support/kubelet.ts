// A stand-in for the kubelet and the scheduler, to run beside the real kube-controller-manager. It starts no containers.
// It writes the states, conditions and Events that the real ones would, with their back-offs.
import type { Api, KubeObject } from "./api.ts";
import { Clock } from "./kubelet/clock.ts";
import type { Host } from "./kubelet/container.ts";
import type { Image } from "./kubelet/images.ts";
import { PodWorker } from "./kubelet/pod-worker.ts";
import { registerNodes, Scheduler } from "./kubelet/scheduler.ts";
import { Signal } from "./waiting.ts";
import { watchAll } from "./watch-all.ts";

export type { Attempt, Behaviour, Image } from "./kubelet/images.ts";

export interface KubeletOptions {
  namespace: string;
  /** What each image does. One that is not listed comes up. */
  images?: Record<string, Image>;
  /** Multiplies every time, the kubelet's own and those in `images`. At 0.1, the first back-off is 1 s. Default 1. */
  timeScale?: number;
  /** Whether ImagePullBackOff repeats why the pull failed. Older kubelets leave it out. Default true. */
  backOffRepeatsPullError?: boolean;
}

export const isPodReady = (pod: KubeObject): boolean =>
  pod.status?.conditions?.some(({ type, status }: any) => type === "Ready" && status === "True") ?? false;

export class Kubelet {
  /** A change applies from the next pull or start. */
  readonly images: Record<string, Image>;
  readonly #host: Host;
  readonly #clock: Clock;
  readonly #scheduler = new Scheduler();
  readonly #workers = new Map<string, PodWorker>();
  readonly #changed = new Signal();
  readonly #abort = new AbortController();

  private constructor(api: Api, { images, timeScale = 1, backOffRepeatsPullError = true }: KubeletOptions) {
    this.images = { ...images };
    this.#host = { api, images: this.images, pulled: new Set(), backOffRepeatsPullError };
    this.#clock = new Clock(timeScale);
  }

  static async start(api: Api, options: KubeletOptions): Promise<Kubelet> {
    const kubelet = new Kubelet(api, options);
    await registerNodes(api);
    const pods = { apiVersion: "v1", kind: "Pod", metadata: { namespace: options.namespace } };
    const changed = (pod: KubeObject) => kubelet.#update(pod);
    const deleted = (pod: KubeObject) => kubelet.#forget(pod);
    await watchAll(api, pods, { changed, deleted }, kubelet.#abort.signal);
    return kubelet;
  }

  /** The Pods with the label `app`, or all of them, as the API server last showed them. */
  pods(app?: string): KubeObject[] {
    const pods = [...this.#workers.values()].map(({ pod }) => pod);
    return pods.filter(({ metadata }) => app === undefined || metadata.labels?.app === app);
  }

  /** Waits until `check` holds, trying it after each change of a Pod. */
  until<T>(check: () => T, timeout?: number) {
    const states = () => this.pods().map(({ metadata, status }) => [metadata.name, status.containerStatuses]);
    return this.#changed.until(check, () => `${check}. Pods: ${JSON.stringify(states()).slice(0, 3000)}`, timeout);
  }

  /** Acts after a time that is scaled like the kubelet's own. */
  after(milliseconds: number, action: () => void) {
    this.#clock.after(milliseconds, action);
  }

  /** Lets the Pods whose `nodeSelector` asks for these labels be scheduled. */
  addNode(labels: Record<string, string>) {
    this.#scheduler.addNode(labels);
  }

  /** The Pod's running containers exit with 1. Their image decides how the restart goes. */
  crash(pod: KubeObject) {
    this.#workers.get(pod.metadata.uid)!.crash();
  }

  /** As under memory pressure: the Pod stays, in phase Failed. */
  evict(pod: KubeObject) {
    this.#workers.get(pod.metadata.uid)!.evict();
  }

  stop() {
    this.#abort.abort();
    this.#clock.stop();
    for (const worker of this.#workers.values()) worker.stop();
  }

  #update(pod: KubeObject) {
    if (this.#abort.signal.aborted) return;
    let worker = this.#workers.get(pod.metadata.uid);
    if (!worker) {
      worker = new PodWorker(this.#host, pod, this.#clock.scale);
      this.#workers.set(pod.metadata.uid, worker);
      if (!pod.spec.nodeName) this.#scheduler.schedule(pod, worker.writer);
    }
    worker.update(pod);
    this.#changed.notify();
  }

  #forget(pod: KubeObject) {
    this.#workers.get(pod.metadata.uid)?.stop();
    this.#workers.delete(pod.metadata.uid);
    this.#changed.notify();
  }
}
