import { getOrCreate } from "../../../src/util/collections.ts";
import { serverNow } from "../virtual-time.ts";
import { API_VERSIONS, definitions, keyOf, same, timestamp, type Json, type Ref } from "./kinds.ts";
import { Ownership } from "./ownership.ts";

/** One stored state of an object. Nothing changes it afterwards. */
export interface Version {
  readonly ref: Ref;
  readonly revision: number;
  /** When it was stored. */
  readonly at: number;
  readonly type: "ADDED" | "MODIFIED" | "DELETED";
  /** For a deletion, the object as it last was. */
  readonly object: Json;
  /** The object's JSON, once someone has asked for it. */
  text?: string;
}

export const textOf = (version: Version) => (version.text ??= JSON.stringify(version.object));

/** The server's storage: every version of every object, under one counter. A write that changes nothing makes none. */
export class Store {
  readonly extended: boolean;
  readonly log: Version[] = [];
  readonly listeners = new Set<(version: Version) => void>();
  readonly #versions = new Map<string, Version[]>();
  /** The present version of each object that exists, by kind and name. */
  readonly #present = new Map<string, Map<string, Version>>();
  readonly #ownership = new Map<string, Ownership>();

  constructor(extended: boolean) {
    this.extended = extended;
    for (const { ref, spec } of definitions(extended)) this.put(ref, { spec });
  }

  get revision(): number {
    return this.log.length;
  }

  versions(ref: Pick<Ref, "kind" | "name">): readonly Version[] {
    return this.#versions.get(keyOf(ref)) ?? [];
  }

  get(ref: Pick<Ref, "kind" | "name">): Json {
    const last = this.versions(ref).at(-1);
    return last?.type === "DELETED" ? undefined : last?.object;
  }

  /** The present version of every object of a kind, oldest object first. */
  all(kind: string): Version[] {
    return [...(this.#present.get(kind)?.values() ?? [])];
  }

  /** The versions of every object of a kind that there has ever been. */
  histories(kind: string): (readonly Version[])[] {
    return [...this.#versions.values()].filter((versions) => versions[0]!.ref.kind === kind);
  }

  /** Creates an object, or sets the given fields of its metadata, and its other fields. */
  put(ref: Ref, { metadata, ...fields }: Json, manager?: string) {
    const { kind, namespace, name } = ref;
    const before = this.get(ref);
    const base = before ?? {
      apiVersion: API_VERSIONS[kind],
      kind,
      metadata: { namespace, name, uid: `uid-${this.revision}`, generation: 0, creationTimestamp: timestamp() },
    };
    const object = { ...base, ...fields, metadata: { ...base.metadata, ...metadata } };
    if (same(before, object)) return;
    // A Deployment's generation moves with its annotations too.
    const annotated = kind === "Deployment" && !same(base.metadata.annotations, object.metadata.annotations);
    if (annotated || !same(base.spec, object.spec)) {
      object.metadata.generation++;
      if (manager) this.#ownershipOf(ref).wroteSpec(manager);
    }
    this.#append(ref, before ? "MODIFIED" : "ADDED", object);
  }

  /** Adds annotations through `/status`, which leaves the generation alone. */
  annotate(ref: Ref, added: Json) {
    const before = this.get(ref);
    const annotations = { ...before.metadata.annotations, ...added };
    this.#append(ref, "MODIFIED", { ...before, metadata: { ...before.metadata, annotations } });
  }

  /** An update of `/status`. Without a manager it is by the object's own controller, whose fields nobody contests. */
  setStatus(ref: Ref, status: Json, manager?: string) {
    const before = this.get(ref);
    if (same(before.status, status)) return;
    if (manager) this.#ownershipOf(ref).update(manager, before.status, status);
    const metadata = manager ? before.metadata : withStatusDated(before, status);
    this.#append(ref, "MODIFIED", { ...before, metadata, status });
  }

  /** A forced server-side apply to `/status`. */
  applyStatus(ref: Ref, patch: Json, manager: string) {
    const before = this.get(ref);
    const status = this.#ownershipOf(ref).apply(manager, before.status, patch);
    if (!same(before.status, status)) this.#append(ref, "MODIFIED", { ...before, status });
  }

  delete(ref: Ref) {
    const before = this.get(ref);
    if (before) this.#append(ref, "DELETED", before);
    this.#ownership.delete(keyOf(ref));
  }

  /** Moves the counter on by an unrelated write, and gives the last revision before it. */
  compact(): number {
    this.put({ group: "", kind: "Lease", namespace: "", name: "other" }, { spec: { edition: `${this.revision}` } });
    return this.revision - 1;
  }

  #ownershipOf(ref: Ref): Ownership {
    return getOrCreate(this.#ownership, keyOf(ref), () => new Ownership(this.extended));
  }

  #append(ref: Ref, type: Version["type"], object: Json) {
    const revision = this.revision + 1;
    const managedFields = this.#ownership.get(keyOf(ref))?.managedFields() ?? object.metadata.managedFields;
    const metadata = { ...object.metadata, resourceVersion: String(revision), managedFields };
    const version = { ref, revision, at: serverNow(), type, object: { ...object, metadata } };
    this.log.push(version);
    getOrCreate(this.#versions, keyOf(ref), () => []).push(version);
    const present = getOrCreate(this.#present, ref.kind, () => new Map());
    if (type === "DELETED") present.delete(ref.name);
    else present.set(ref.name, version);
    for (const listener of this.listeners) listener(version);
  }
}

function withStatusDated({ metadata, spec }: Json, status: Json): Json {
  const manager = spec.nodeName ? "kubelet" : "controller";
  const fieldsV1 = { "f:status": Object.fromEntries(Object.keys(status).map((key) => [`f:${key}`, {}])) };
  const managedFields = [
    ...(metadata.managedFields ?? []).filter(({ subresource }: Json) => !subresource),
    { manager, operation: "Update", subresource: "status", time: timestamp(), fieldsV1 },
  ];
  return { ...metadata, managedFields };
}
