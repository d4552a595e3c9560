// The API server's own account of who asked for what.
import { randomUUID } from "node:crypto";
import { closeSync, openSync, readSync } from "node:fs";
import { StringDecoder } from "node:string_decoder";
import type { Api } from "./api.ts";
import { poll } from "./waiting.ts";

const MARKER_PATH = "/livez/ping";
const WRITE_VERBS = ["create", "update", "patch", "delete", "deletecollection"];

export const AUDIT_POLICY = {
  apiVersion: "audit.k8s.io/v1",
  kind: "Policy",
  omitStages: ["ResponseStarted"],
  rules: [
    { level: "Metadata", users: ["admin"], nonResourceURLs: [MARKER_PATH] },
    { level: "None", users: ["admin", "system:apiserver", "system:kube-controller-manager"] },
    { level: "Request", verbs: WRITE_VERBS },
    { level: "Metadata" },
  ],
};

export interface AuditEntry {
  user: string;
  verb: string;
  uri: string;
  userAgent?: string;
  /** The plural, as in `rootsyncs`. Absent for discovery. */
  resource?: string;
  subresource?: string;
  namespace?: string;
  name?: string;
  /** When the server received the request and finished it, in epoch milliseconds. An open watch has no end. */
  start: number;
  end?: number;
  code?: number;
  body?: any;
}

export type AuditFilter = Partial<AuditEntry> & {
  /** A value of `mark()`: only requests received after it. */
  since?: number;
};

export class AuditLog {
  readonly #file: string;
  readonly #api: Api;
  readonly #entries: AuditEntry[] = [];
  readonly #unfinished = new Map<string, AuditEntry>();
  readonly #markers = new Map<string, number>();
  readonly #decoder = new StringDecoder();
  #offset = 0;
  #pending = "";

  constructor(file: string, api: Api) {
    this.#file = file;
    this.#api = api;
  }

  /** The log's present position. Once this resolves, every earlier request but a watch has its outcome on record. */
  async mark(): Promise<number> {
    const id = randomUUID();
    await this.#api.request("GET", MARKER_PATH, undefined, { "audit-id": id });
    await poll("the audit log's marker", () => (this.#read(), this.#markers.has(id)));
    const position = this.#markers.get(id)!;
    this.#markers.delete(id);
    const underWay = this.#entries.slice(0, position).filter((entry) => !entry.end && entry.verb !== "watch");
    await poll("requests under way", () => (this.#read(), underWay.every((entry) => entry.end)));
    return position;
  }

  /** Every request up to now that matches, in the order received. The admin's are not logged. */
  async requests({ since = 0, ...filter }: AuditFilter = {}): Promise<AuditEntry[]> {
    const end = await this.mark();
    const wanted = Object.entries(filter) as [keyof AuditEntry, unknown][];
    return this.#entries.slice(since, end).filter((entry) => wanted.every(([field, value]) => entry[field] === value));
  }

  /** Attempts to write, refused ones included. */
  async writes(filter?: AuditFilter): Promise<AuditEntry[]> {
    return (await this.requests(filter)).filter(({ verb }) => WRITE_VERBS.includes(verb));
  }

  async openWatches(filter?: AuditFilter): Promise<AuditEntry[]> {
    return (await this.requests({ ...filter, verb: "watch" })).filter(({ end }) => !end);
  }

  /** A server that was killed logs no end for what it was serving. */
  serverStopped() {
    this.#read();
    for (const entry of this.#unfinished.values()) entry.end = Date.now();
    this.#unfinished.clear();
    this.#pending = "";
  }

  #read() {
    const descriptor = openSync(this.#file, "a+");
    const buffer = Buffer.allocUnsafe(2 ** 18);
    for (let size; (size = readSync(descriptor, buffer, 0, buffer.length, this.#offset)) > 0; this.#offset += size) {
      const lines = (this.#pending + this.#decoder.write(buffer.subarray(0, size))).split("\n");
      this.#pending = lines.pop()!;
      for (const line of lines) this.#record(JSON.parse(line));
    }
    closeSync(descriptor);
  }

  #record(event: any) {
    const { auditID, stage, verb, requestURI: uri, userAgent } = event;
    if (event.user.username === "admin") {
      if (stage === "RequestReceived") this.#markers.set(auditID, this.#entries.length);
    } else if (stage === "RequestReceived") {
      const { resource, subresource, namespace, name } = event.objectRef ?? {};
      const start = Date.parse(event.requestReceivedTimestamp);
      const entry = { user: event.user.username, verb, uri, userAgent, resource, subresource, namespace, name, start };
      this.#entries.push(entry);
      this.#unfinished.set(auditID, entry);
    } else {
      const entry = this.#unfinished.get(auditID);
      this.#unfinished.delete(auditID);
      if (!entry) return;
      entry.end = Date.parse(event.stageTimestamp);
      entry.code = event.responseStatus?.code;
      entry.body = event.requestObject;
      entry.name ??= event.objectRef?.name;
    }
  }
}
