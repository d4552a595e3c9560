import { setTimeout as delay } from "node:timers/promises";
import type { Api, KubeObject, Ref } from "./api.ts";
import { eventsOf } from "./watch-events.ts";

export interface Handlers {
  changed(object: KubeObject): void;
  deleted(object: KubeObject): void;
}

/** Reports every object of a kind, and each change until `signal` aborts. Resolves after the first list. */
export async function watchAll(api: Api, kind: Ref, handlers: Handlers, signal: AbortSignal): Promise<void> {
  const path = await api.collection(kind);
  const known = new Map<string, KubeObject>();
  let version = "";

  function report(object: KubeObject, deleted: boolean) {
    if (deleted) known.delete(object.metadata.uid);
    else known.set(object.metadata.uid, object);
    handlers[deleted ? "deleted" : "changed"](object);
  }

  async function list() {
    const { items, metadata } = await api.request("GET", path);
    version = metadata.resourceVersion;
    const listed = new Set(items.map((item: KubeObject) => item.metadata.uid));
    for (const [uid, object] of known) if (!listed.has(uid)) report(object, true);
    for (const item of items) report({ apiVersion: kind.apiVersion, kind: kind.kind, ...item }, false);
  }

  async function watch() {
    const response = await api.open("GET", `${path}?watch=true&resourceVersion=${version}`, undefined, {}, signal);
    for await (const { type, object } of eventsOf(response)) {
      if (!object || type === "ERROR") return list();
      version = object.metadata.resourceVersion;
      report(object, type === "DELETED");
    }
  }

  async function follow() {
    while (!signal.aborted) {
      // The server may be down on purpose.
      await watch().catch(() => {});
      if (!signal.aborted) await delay(100);
    }
  }

  await list();
  void follow();
}
