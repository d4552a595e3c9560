import type { Api } from "../../kube/api.ts";
import { identityOf, nameSelector, PODS } from "../../kube/resource.ts";
import { getOrCreate } from "../../util/collections.ts";
import { asObject, type JsonObject } from "../../util/json.ts";
import { controllerOf, podStatusOf, type PodStatus } from "../diagnosis/pod-status.ts";
import { ROLLOUT_HASH } from "../diagnosis/workload-pods.ts";
import type { Workload } from "../diagnosis/workload.ts";
import { DigestInformer, type DigestSource } from "./digest-informer.ts";
import type { Refusals } from "./refusals.ts";
import { spacingAfter } from "./spacing.ts";

/** This many workloads of a namespace get a watch of their own Pods. Any more share one watch of the whole namespace. */
const SEPARATE_WATCHES = 4;
/** For a list of a whole namespace. */
const PAGE_SIZE = 500;

type PodInformer = DigestInformer<PodStatus>;

/** A workload's use of an informer. */
export interface PodSubscription {
  readonly informer: PodInformer;
  /** When the last list was started that had all the Pods under the key. */
  readonly readAt: number;
  /** Chooses the index key whose Pods are kept, and whose changes are passed on. */
  listenTo(key: string): void;
  close(): void;
}

interface SharedInformer {
  readonly informer: PodInformer;
  readonly listeners: Set<() => void>;
  readonly listenersByKey: Map<string, Set<() => void>>;
}

interface NamespaceInformers {
  separate: number;
  whole: SharedInformer | undefined;
}

/** Starts and stops the Pod informers, so that they cover the workloads that are being followed and little else. */
export class PodInformers {
  readonly #api: Api;
  readonly #refusals: Refusals;
  readonly #namespaces = new Map<string, NamespaceInformers>();

  constructor(api: Api, refusals: Refusals) {
    this.#api = api;
    this.#refusals = refusals;
  }

  subscribe({ kind, namespace, name, selector }: Workload, listener: () => void): PodSubscription {
    const informers = getOrCreate(this.#namespaces, namespace, () => ({ separate: 0, whole: undefined }));
    const separate = !informers.whole && informers.separate < SEPARATE_WATCHES;
    const narrowing = kind === "Pod" ? { fieldSelector: nameSelector(name) } : { labelSelector: selector };
    const shared = separate
      ? this.#start({ namespace, ...narrowing }, false)
      : (informers.whole ??= this.#start({ namespace, pageSize: PAGE_SIZE }, true));
    const { informer, listeners, listenersByKey } = shared;
    informers.separate += Number(separate);
    listeners.add(listener);

    let key: string | undefined;
    let firstCompleteList = 0;
    const listenTo = (next: string | undefined): void => {
      if (next === key) return;
      const others = key === undefined ? undefined : listenersByKey.get(key);
      if (others?.delete(listener) && others.size === 0) listenersByKey.delete(key as string);
      if ((key = next) === undefined) return;
      getOrCreate(listenersByKey, key, () => new Set()).add(listener);
      if (!separate) firstCompleteList = informer.widen();
    };
    const close = (): void => {
      listenTo(undefined);
      listeners.delete(listener);
      if (listeners.size > 0) return;
      informer.stop();
      if (separate) informers.separate--;
      else informers.whole = undefined;
      if (informers.separate === 0 && !informers.whole) this.#namespaces.delete(namespace);
    };
    return {
      informer,
      listenTo,
      close,
      get readAt(): number {
        return informer.listed >= firstCompleteList ? informer.readAt : -Infinity;
      },
    };
  }

  /** An informer of a `whole` namespace keeps only the Pods that someone listens to. */
  #start(scope: DigestSource<PodStatus>["scope"], whole: boolean): SharedInformer {
    const listenersByKey = new Map<string, Set<() => void>>();
    const isWanted = (pod: JsonObject): boolean => {
      const labels = asObject(asObject(pod.metadata).labels);
      return keysOf({ uid: identityOf(pod).uid, owner: controllerOf(pod), labels }).some((key) =>
        listenersByKey.has(key),
      );
    };
    const source: DigestSource<PodStatus> = {
      resource: PODS,
      scope,
      keysOf,
      digestOf: (pod, previous, receipt) => (!whole || isWanted(pod) ? podStatusOf(pod, previous, receipt) : undefined),
      ...(whole && { spacingAfter }),
    };
    const informer = new DigestInformer(this.#api, source, this.#refusals);
    const shared: SharedInformer = { informer, listeners: new Set(), listenersByKey };
    informer.changes$.subscribe((keys) => {
      const affected = keys?.flatMap((key) => [...(listenersByKey.get(key) ?? [])]) ?? shared.listeners;
      for (const listener of new Set(affected)) listener();
    });
    return shared;
  }
}

/** A Pod is found by its uid, by its controller's uid, or by its Argo Rollouts hash. */
function keysOf({ uid, owner, labels }: Pick<PodStatus, "uid" | "owner" | "labels">): string[] {
  const hash = labels[ROLLOUT_HASH];
  return typeof hash === "string" && hash !== "" ? [uid, owner, hash] : [uid, owner];
}
