// A small API client that shares no code with the product, so that one bug cannot hide itself.
import type { IncomingMessage } from "node:http";
import { Agent, request } from "node:https";
import { text } from "node:stream/consumers";
import { History } from "./history.ts";
import type { KubeObject, Ref } from "./kube-object.ts";
import { poll } from "./waiting.ts";

export type { KubeObject, Ref };

export class ApiError extends Error {
  constructor(
    readonly code: number,
    /** The server's own words. */
    readonly reason: string,
    request: string,
  ) {
    super(`${request}: ${code} ${reason}`);
  }
}

export interface WriteOptions {
  manager?: string;
  subresource?: string;
}

export class Api {
  readonly #server: string;
  readonly #token: string;
  readonly #agent: Agent;
  readonly #resources = new Map<string, { name: string; namespaced: boolean }>();
  readonly #histories = new Set<History>();

  constructor({ server, ca, token }: { server: string; ca: string; token: string }) {
    this.#server = server;
    this.#token = token;
    this.#agent = new Agent({ ca, keepAlive: true });
  }

  open(method: string, path: string, body?: unknown, headers = {}, signal?: AbortSignal): Promise<IncomingMessage> {
    const all = { authorization: `Bearer ${this.#token}`, "content-type": "application/json", ...headers };
    const content = body === undefined ? "" : Buffer.isBuffer(body) ? body : JSON.stringify(body);
    return new Promise((resolve, reject) => {
      const sent = request(this.#server + path, { method, headers: all, agent: this.#agent }, resolve);
      signal?.addEventListener("abort", () => sent.destroy(), { once: true });
      sent.on("error", (error: NodeJS.ErrnoException) => {
        const wasStale = sent.reusedSocket && error.code === "ECONNRESET" && !signal?.aborted;
        if (wasStale) resolve(this.open(method, path, body, headers, signal));
        else reject(error);
      });
      // Node gives a DELETE no length by itself, and the server would read its body as the next request.
      sent.setHeader("content-length", Buffer.byteLength(content)).end(content);
    });
  }

  async request(method: string, path: string, body?: unknown, headers = {}): Promise<any> {
    const response = await this.open(method, path, body, headers);
    const content = await text(response);
    const result = response.headers["content-type"]?.includes("json") ? JSON.parse(content) : content;
    const code = response.statusCode!;
    if (code >= 300) throw new ApiError(code, result.message ?? content, `${method} ${path}`);
    return result;
  }

  /** The path of the object's collection. Waits for a kind that discovery does not list yet. */
  async collection({ apiVersion, kind, metadata }: Ref): Promise<string> {
    const base = apiVersion.includes("/") ? `/apis/${apiVersion}` : `/api/${apiVersion}`;
    const key = `${apiVersion} ${kind}`;
    const resource =
      this.#resources.get(key) ??
      (await poll(`discovery of ${key}`, async () => {
        const list = await this.request("GET", base).catch(orMissing);
        return list?.resources.find((entry: any) => entry.kind === kind && !entry.name.includes("/"));
      }));
    this.#resources.set(key, resource);
    const scope = resource.namespaced && metadata.namespace ? `/namespaces/${metadata.namespace}` : "";
    return `${base}${scope}/${resource.name}`;
  }

  async #path(ref: Ref, { manager = "test", subresource }: WriteOptions = {}): Promise<string> {
    const suffix = subresource ? `/${subresource}` : "";
    return `${await this.collection(ref)}/${ref.metadata.name}${suffix}?fieldManager=${manager}`;
  }

  async get(ref: Ref): Promise<KubeObject> {
    return this.request("GET", `${await this.collection(ref)}/${ref.metadata.name}`);
  }

  /** As `get`, but undefined where there is no such object. */
  find(ref: Ref): Promise<KubeObject | undefined> {
    return this.get(ref).catch(orMissing);
  }

  async list(apiVersion: string, kind: string, namespace?: string): Promise<KubeObject[]> {
    const { items } = await this.request("GET", await this.collection({ apiVersion, kind, metadata: { namespace } }));
    return items.map((item: KubeObject) => ({ ...item, apiVersion, kind }));
  }

  async create(object: KubeObject, { manager = "test" }: WriteOptions = {}): Promise<KubeObject> {
    return this.request("POST", `${await this.collection(object)}?fieldManager=${manager}`, object);
  }

  /** Server-side apply, forced. */
  async apply(object: KubeObject, options?: WriteOptions): Promise<KubeObject> {
    const headers = { "content-type": "application/apply-patch+yaml" };
    return this.request("PATCH", `${await this.#path(object, options)}&force=true`, object, headers);
  }

  /** A merge patch, or a JSON patch if `patch` is an array. */
  async patch(ref: Ref, patch: object, options?: WriteOptions): Promise<KubeObject> {
    const headers = { "content-type": `application/${Array.isArray(patch) ? "json" : "merge"}-patch+json` };
    return this.request("PATCH", await this.#path(ref, options), patch, headers);
  }

  /** Gets the object, lets `change` edit it, and puts it back; again after a conflict. */
  async update(ref: Ref, change: (object: KubeObject) => unknown, options?: WriteOptions): Promise<KubeObject> {
    for (let attempt = 1; ; attempt++) {
      const object = await this.get(ref);
      change(object);
      try {
        return await this.request("PUT", await this.#path(ref, options), object);
      } catch (error) {
        if (!(error instanceof ApiError) || error.code !== 409 || attempt === 50) throw error;
      }
    }
  }

  /** Replaces the whole status, with `status` or with what it returns for the present object. */
  setStatus(ref: Ref, status: object | ((object: KubeObject) => object), manager = "test"): Promise<KubeObject> {
    const change = (object: KubeObject) => (object.status = typeof status === "function" ? status(object) : status);
    return this.update(ref, change, { manager, subresource: "status" });
  }

  /** Deletes at once, and in the background, since no kubelet or garbage collector would finish the job. */
  async delete(ref: Ref): Promise<void> {
    const options = { gracePeriodSeconds: 0, propagationPolicy: "Background" };
    await this.request("DELETE", `${await this.collection(ref)}/${ref.metadata.name}`, options).catch(orMissing);
  }

  /** Records every version of an object from now on. The object need not exist yet. */
  async watch(ref: Ref): Promise<History> {
    const history = await History.start(this, ref, () => this.#histories.delete(history));
    this.#histories.add(history);
    return history;
  }

  /** Watches an object until it exists and `check` holds. */
  async waitFor(ref: Ref, check: (object: KubeObject) => unknown = () => true, timeout?: number) {
    const history = await this.watch(ref);
    return history.until(check, timeout).finally(() => history.stop());
  }

  async waitForDeletion(ref: Ref, timeout?: number): Promise<void> {
    const history = await this.watch(ref);
    await history.untilGone(timeout).finally(() => history.stop());
  }

  close() {
    for (const history of this.#histories) history.stop();
    this.#agent.destroy();
  }
}

function orMissing(error: unknown): undefined {
  if (error instanceof ApiError && error.code === 404) return undefined;
  throw error;
}
