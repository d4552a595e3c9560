import type { Api, ApiRequest, LineHandler } from "../../../src/kube/api.ts";
import { ApiError } from "../../../src/kube/errors.ts";
import { ServerClock } from "../../../src/kube/server-clock.ts";
import { monotonicNow } from "../../../src/util/clock.ts";
import type { Milestone } from "../coverage.ts";
import type { WriteFault } from "../history.ts";
import { jitter, serverNow, type Random } from "../virtual-time.ts";
import type { Faults } from "./faults.ts";
import { groupRef } from "./inventory.ts";
import { DISCOVERY, discoveryIndex, SYNC, timestamp, WIDGETS, type Json, type Ref } from "./kinds.ts";
import { Knowledge } from "./knowledge.ts";
import { RECORD, type Records } from "./records.ts";
import { covers, scopeOf, type Scope } from "./scope.ts";
import { textOf, type Store, type Version } from "./store.ts";

export interface Write {
  readonly ref: Ref;
  readonly before: Json;
  readonly after: Json;
  /** What the writer had been told when it sent the patch. */
  readonly knowledge: Knowledge;
  readonly sentAt: number;
}

export interface Link {
  readonly store: Store;
  readonly records: Records;
  readonly faults: Faults;
  readonly random: Random;
  readonly latency: number;
  readonly page: number;
  readonly reached: Set<Milestone>;
  /** Has a third party write to the object. */
  meddle(ref: Ref): void;
  /** Kills the process, and starts another. */
  kill(): void;
  sent(ref: Ref): void;
  /** The server has accepted a patch. */
  written(write: Write): void;
  trace?(line: string): void;
}

interface Watch {
  readonly scope: Scope;
  /** Drops the events that are on their way. Without an error, the server has ended the watch in good order. */
  end(error?: ApiError): void;
  line(text: string): void;
}

const EXPIRED = '{"type":"ERROR","object":{"code":410,"reason":"Expired","message":"too old resource version"}}';
/** How long after its sender has given up a late patch arrives. */
const LATENESS = 2500;

const reset = () => new ApiError(0, "ECONNRESET", "the connection was reset");
const unavailable = () => new ApiError(503, "ServiceUnavailable", "the server is unavailable");
const expired = () => new ApiError(410, "Expired", "too old resource version");

/** One process's way to the server. Requests and replies take time, and each watch is late by its own amount. */
export class Connection implements Api {
  readonly server = "simulated";
  readonly detectsSilence = true;
  readonly clock = new ServerClock();
  readonly #link: Link;
  readonly #knowledge = new Knowledge();
  readonly #watches = new Set<Watch>();
  /** The rest of each paged list, by its continue token. */
  readonly #pages: { items: Version[]; revision: number }[] = [];
  #closed = false;

  constructor(link: Link) {
    this.#link = link;
  }

  /** The process is dead, and hears nothing more. What it has sent still arrives. */
  close() {
    this.#closed = true;
  }

  breakWatches(kind: string) {
    for (const watch of this.#watchesOf(kind)) {
      this.#link.reached.add("an outage");
      watch.end(reset());
    }
  }

  expireWatches(kind: string, as: "event" | "status") {
    for (const watch of this.#watchesOf(kind)) {
      this.#link.reached.add("an expired watch");
      if (as === "event") watch.line(EXPIRED);
      else watch.end();
    }
  }

  request(request: ApiRequest): Promise<Json> {
    const { faults } = this.#link;
    if (request.path.includes("/rollouthistories")) return this.#record(request);
    const scope = scopeOf(request);
    if (request.method === "PATCH")
      return this.#patch(request, scope.kind === SYNC.kind ? SYNC : groupRef(scope.name!));
    // A slow read is answered at once and delivered late, which is what makes it stale.
    return this.#exchange(request, scope.kind, faults.slowReads[scope.kind] ?? 0, () => this.#read(request, scope));
  }

  stream(request: ApiRequest, handler: LineHandler): Promise<void> {
    const { store, faults, trace } = this.#link;
    const scope = scopeOf(request);
    const knowledge = this.#knowledgeOf(request);
    const from = Number(request.query!.resourceVersion);
    return new Promise((resolve, reject) => {
      let open = true;
      let lastDue = 0;
      const aborted = () => watch.end(reset());
      const watch: Watch = {
        scope,
        end: (error) => {
          if (!open) return;
          open = false;
          this.#watches.delete(watch);
          store.listeners.delete(send);
          if (this.#closed) return;
          request.signal?.removeEventListener("abort", aborted);
          if (error && !request.signal?.aborted) {
            knowledge.setBroken(scope, true);
            if (error.code !== 410) knowledge.fail(scope.kind);
          }
          if (error) reject(error);
          else resolve();
        },
        line: (text) => {
          try {
            if (!this.#closed) handler.line(text);
          } catch (error) {
            if (!(error instanceof ApiError)) throw error;
            watch.end(error);
          }
        },
      };
      const send = (version: Version) => {
        if (!covers(scope, version)) return;
        lastDue = Math.max(lastDue, serverNow() + this.#trip() + (faults.lags[scope.kind] ?? 0));
        if (lastDue >= serverNow() + 1000) this.#link.reached.add("an event 1 s late");
        setTimeout(() => {
          if (!open) return;
          trace?.(`  event ${scope.kind}/${version.ref.name} @${version.revision}`);
          knowledge.show(scope, version.revision);
          knowledge.event(version.ref, version.revision);
          knowledge.deliver(version);
          watch.line(`{"type":"${version.type}","object":${textOf(version)}}`);
        }, lastDue - serverNow());
      };
      request.signal?.addEventListener("abort", aborted);
      setTimeout(() => {
        if (!open || this.#closed) return;
        if (faults.isDown(scope.kind)) return watch.end(unavailable());
        if (from <= (faults.compacted[scope.kind] ?? -1)) return watch.end(expired());
        this.#watches.add(watch);
        knowledge.setBroken(scope, false);
        store.log.slice(from).forEach(send);
        store.listeners.add(send);
        handler.opened();
      }, this.#trip());
    });
  }

  #watchesOf(kind: string): Watch[] {
    return [...this.#watches].filter(({ scope }) => kind === "all" || scope.kind === kind);
  }

  /**
   * The search for what a custom resource owns reads every Deployment and Pod a second time, and drops them all, since
   * none here has such an owner. So it tells the process nothing. Every other read of those kinds selects some.
   */
  #knowledgeOf(request: ApiRequest): Knowledge {
    const { kind, name, requirements } = scopeOf(request);
    const selects = request.wants !== undefined || name !== undefined || Boolean(requirements?.length);
    return (kind === "Deployment" || kind === "Pod") && !selects ? new Knowledge() : this.#knowledge;
  }

  #trip(): number {
    return jitter(this.#link.latency, this.#link.random);
  }

  /** `serve` runs when the request arrives, and what it gives runs when the reply does. */
  #exchange(request: ApiRequest, kind: string, slowness: number, serve: () => () => Json): Promise<Json> {
    const sentAt = monotonicNow();
    const knowledge = this.#knowledgeOf(request);
    return new Promise((resolve, reject) => {
      setTimeout(() => {
        const date = timestamp();
        let receive: (() => Json) | ApiError;
        try {
          receive = this.#link.faults.isDown(kind) ? unavailable() : serve();
        } catch (error) {
          if (!(error instanceof ApiError)) throw error;
          receive = error;
        }
        setTimeout(() => {
          if (this.#closed) return;
          if (request.signal?.aborted) reject(reset());
          else if (receive instanceof ApiError) {
            knowledge.fail(kind);
            reject(receive);
          } else {
            this.clock.learn(date, sentAt);
            resolve(receive());
          }
        }, this.#trip() + slowness);
      }, this.#trip());
    });
  }

  #read(request: ApiRequest, scope: Scope): () => Json {
    const { path, query, accept } = request;
    const knowledge = this.#knowledgeOf(request);
    const { store, faults, page, trace } = this.#link;
    if (path === "/apis") {
      const index = discoveryIndex((group) => group !== "example.com" || store.get(WIDGETS) !== undefined);
      return () => index;
    }
    if (!query) {
      const served = !path.startsWith("/apis/example.com") || store.get(WIDGETS);
      const found = (served && DISCOVERY.get(path)) ?? store.get({ kind: scope.kind, name: scope.name ?? "" });
      if (!found) throw new ApiError(404, "NotFound", `${path} not found`);
      return () => found;
    }
    const { items, revision } = query.continue
      ? this.#pages[Number(query.continue)]!
      : { items: store.all(scope.kind).filter((version) => covers(scope, version)), revision: store.revision };
    if (query.continue && revision <= (faults.compacted[scope.kind] ?? -1)) throw expired();
    const size = Math.min(page, Number(query.limit ?? Infinity));
    const token = items.length > size ? String(this.#pages.push({ items: items.slice(size), revision }) - 1) : "";
    return () => {
      trace?.(`  list ${scope.kind}/${scope.name ?? "*"} @${revision}${token && ", more to come"}`);
      if (items.some((version) => store.versions(version.ref).at(-1) !== version)) {
        this.#link.reached.add("a read that was overtaken");
      }
      if (!token) knowledge.show(scope, revision);
      for (const version of items.slice(0, size)) knowledge.deliver(version);
      return {
        metadata: { resourceVersion: String(revision), continue: token },
        items: items.slice(0, size).map(({ object }) => (accept ? { metadata: object.metadata } : { ...object })),
      };
    };
  }

  #patch(request: ApiRequest, ref: Ref): Promise<Json> {
    const { store, faults, trace, reached } = this.#link;
    const { metadata, status } = JSON.parse(JSON.stringify(request.body));
    const [knowledge, sentAt] = [this.#knowledge.copy(), serverNow()];
    const fault = faults.writes[ref.kind]?.shift();
    trace?.(`  patch ${ref.kind}/${ref.name} @${metadata.resourceVersion} sent${fault ? `: ${fault}` : ""}`);
    this.#link.sent(ref);

    const apply = (): Json | ApiError => {
      const before = store.get(ref);
      if (!before) return new ApiError(404, "NotFound", "not found");
      if (metadata.resourceVersion && metadata.resourceVersion !== before.metadata.resourceVersion) {
        reached.add("a conflict");
        return new ApiError(409, "Conflict", "the object has been modified");
      }
      const extra = status.observedGenerations ?? status.conditions?.find((entry: Json) => entry.observedGeneration);
      if (extra && !store.extended) return new ApiError(500, "", "field not declared in schema");
      store.applyStatus(ref, status, request.query!.fieldManager!);
      this.#link.written({ ref, before, after: store.get(ref), knowledge, sentAt });
      return store.get(ref);
    };
    return this.#exchange(request, ref.kind, 0, () => {
      if (fault === "conflict") this.#link.meddle(ref);
      const stored = this.#write(apply, fault);
      return () => {
        this.#knowledge.show(ref, Number(stored.metadata.resourceVersion));
        return stored;
      };
    });
  }

  #record(request: ApiRequest): Promise<Json> {
    const { records, faults, trace } = this.#link;
    const object = request.body && JSON.parse(JSON.stringify(request.body));
    const fault = object && faults.writes[RECORD]?.shift();
    if (object) trace?.(`  put ${RECORD} as of @${object.observedResourceVersion} sent${fault ? `: ${fault}` : ""}`);
    return this.#exchange(request, RECORD, 0, () => {
      const stored = object ? this.#write(() => records.put(object), fault) : records.get();
      return () => stored;
    });
  }

  /** Does a write as its fault has it. Throws what the sender is told, unless that is the stored object. */
  #write(apply: () => Json | ApiError, fault: WriteFault | undefined): Json {
    const { reached } = this.#link;
    if (fault === "late") {
      reached.add("a patch that came late");
      setTimeout(apply, LATENESS);
    }
    if (fault === "late" || fault === "lost request") throw reset();
    const outcome = apply();
    if (fault === "kill" && !this.#closed) this.#link.kill();
    if (fault === "lost reply") {
      if (!(outcome instanceof ApiError)) reached.add("a lost reply");
      throw reset();
    }
    if (outcome instanceof ApiError) throw outcome;
    return outcome;
  }
}
