import { setMaxListeners } from "node:events";
import { monotonicNow } from "../../util/clock.ts";
import { messageOf, UserError } from "../../util/errors.ts";
import { asObject, asString, type JsonObject } from "../../util/json.ts";
import { unicodeEscape } from "../../util/text.ts";
import type { Api, ApiRequest, LineHandler } from "../api.ts";
import { CredentialSource } from "../config/credential-source.ts";
import type { Credentials } from "../config/credentials.ts";
import type { Context } from "../config/kubeconfig.ts";
import { isLoopback, proxyFromEnvironment } from "../config/proxy.ts";
import { ApiError, errorFromStatus } from "../errors.ts";
import { ServerClock } from "../server-clock.ts";
import { parseObject, readLines, readObject, readText, readTextLines } from "./body.ts";
import { Http1Transport } from "./http1.ts";
import { GoAwayError, Http2Transport, NoHttp2Error } from "./http2.ts";
import type { Incoming, Outgoing, Transport } from "./transport.ts";

/** Errors that mean the server did not process the request, as after a GOAWAY, so it is safe to send again. */
const NOT_PROCESSED = /REFUSED_STREAM|GOAWAY|session has been destroyed/;

/** How long a watch may take to open. API Priority and Fairness may queue a request for 15 s before it answers 429. */
const OPENING_TIMEOUT = 20_000;

/** A request, and whether its response is streamed. */
interface Call extends ApiRequest {
  readonly streaming: boolean;
}

/** A client for the API server of a kubeconfig context. It uses HTTP/2 if possible, and HTTP/1.1 otherwise. */
export class HttpApi implements Api {
  readonly server: string;
  readonly clock = new ServerClock();
  readonly #url: URL;
  readonly #credentials: CredentialSource;
  readonly #compress: boolean;
  #transport: Transport;

  constructor(context: Context, env = process.env) {
    const server = asString(context.cluster.server);
    this.#url = parseServer(server, context.name);
    this.server = this.#url.origin + this.#url.pathname.replace(/\/+$/, "");
    const proxy = asString(context.cluster["proxy-url"]) || proxyFromEnvironment(this.#url, env);
    this.#credentials = new CredentialSource(context, proxy);
    this.#compress = context.cluster["disable-compression"] !== true && !isLoopback(this.#url);
    this.#transport =
      proxy || this.#url.protocol === "http:" ? new Http1Transport(this.#url) : new Http2Transport(this.#url);
  }

  get detectsSilence(): boolean {
    return this.#transport instanceof Http2Transport;
  }

  request(request: ApiRequest): Promise<JsonObject> {
    return this.#exchange({ ...request, streaming: false }, async (reply) => {
      const object = await readObject(reply, request);
      if (object) return object;
      throw new ApiError(
        0,
        "BadReply",
        `${this.server} did not answer in JSON; check that it is a Kubernetes API server`,
      );
    });
  }

  stream(request: ApiRequest, handler: LineHandler): Promise<void> {
    return this.#exchange({ ...request, streaming: true }, async (reply) => {
      handler.opened();
      if (request.textLimit !== undefined) {
        return (await readTextLines(reply, request.textLimit)).forEach((text) => handler.line(text));
      }
      return readLines(reply, (text) => handler.line(text)).catch((error: unknown) => {
        if (!(error instanceof GoAwayError)) throw error;
      });
    });
  }

  close(): void {
    this.#transport.close();
  }

  async #exchange<T>(request: Call, read: (reply: Incoming) => Promise<T>): Promise<T> {
    const { timeout = 60_000, signal } = request;
    const abort = new AbortController();
    const cancel = (): void => abort.abort(new Error("the request was cancelled"));
    const limit = (delay: number): NodeJS.Timeout =>
      setTimeout(() => abort.abort(new Error(`no answer in ${delay / 1000}s`)), delay);
    const timer = limit(timeout);
    // A proxy still answers pings when its backend is down, and a watch's own timeout is minutes long.
    const opening = request.streaming ? limit(OPENING_TIMEOUT) : undefined;
    // Many requests share one signal, for which Node would print a MaxListenersExceededWarning.
    if (signal) setMaxListeners(Infinity, signal);
    signal?.addEventListener("abort", cancel);
    if (signal?.aborted) cancel();
    try {
      const sentAt = monotonicNow();
      const reply = await this.#authenticated(request, abort.signal);
      if (reply.status >= 300) throw await errorFrom(reply);
      // An error may come from a load balancer, with that machine's time.
      this.clock.learn(reply.headers.date, sentAt);
      clearTimeout(opening);
      const result = await read(reply);
      abort.signal.throwIfAborted();
      return result;
    } catch (error) {
      if (error instanceof ApiError) throw error;
      // The parser's own message would quote the reply, which may hold a Secret.
      if (error instanceof SyntaxError) throw new ApiError(0, "BadReply", `${this.server} sent malformed JSON`);
      throw this.#unreachable(abort.signal.aborted ? abort.signal.reason : error);
    } finally {
      clearTimeout(timer);
      clearTimeout(opening);
      signal?.removeEventListener("abort", cancel);
    }
  }

  /** Sends a request. After a 401 it reloads the credentials, and retries once if they have changed. */
  async #authenticated(request: Call, signal: AbortSignal): Promise<Incoming> {
    const loading = this.#credentials.get();
    const used = await loading;
    const reply = await this.#send(this.#outgoing(request, used, signal));
    if (reply.status !== 401) return reply;

    const rejection = await errorFrom(reply);
    this.#credentials.reject(loading);
    const renewed = await this.#credentials.get();
    const same = renewed.headers.authorization === used.headers.authorization;
    if (same && String(renewed.tls.cert) === String(used.tls.cert)) throw rejection;
    return this.#send(this.#outgoing(request, renewed, signal));
  }

  async #send(outgoing: Outgoing): Promise<Incoming> {
    outgoing.signal.throwIfAborted();
    try {
      return await this.#transport.send(outgoing);
    } catch (error) {
      if (error instanceof NoHttp2Error) {
        if (this.#transport instanceof Http2Transport) this.#transport = new Http1Transport(this.#url);
      } else if (!NOT_PROCESSED.test(`${asString(asObject(error).code)} ${messageOf(error)}`)) throw error;
      return this.#transport.send(outgoing);
    }
  }

  #outgoing(request: Call, credentials: Credentials, signal: AbortSignal): Outgoing {
    const { method = "GET", accept = "application/json", contentType = "application/json", streaming } = request;
    const query = new URLSearchParams();
    for (const [name, value] of Object.entries(request.query ?? {})) if (value) query.set(name, value);
    const path = this.server.slice(this.#url.origin.length) + request.path + (query.size > 0 ? `?${query}` : "");
    const body = request.body === undefined ? undefined : encode(request.body);
    const headers = {
      ...credentials.headers,
      accept,
      "user-agent": "config-sync-stabilizer",
      ...(this.#compress && !streaming && { "accept-encoding": "gzip" }),
      ...(body && { "content-type": contentType }),
    };
    return { method, path, headers, body, credentials, streaming, signal };
  }

  #unreachable(error: unknown): ApiError {
    const code = asString(asObject(error).code);
    const advice = /CERT|SELF_SIGNED|UNABLE_TO_VERIFY/.test(code)
      ? "check the kubeconfig's certificate authority"
      : "check the address and the network";
    const message = `cannot reach the API server at ${this.server}: ${messageOf(error) || code}; ${advice}`;
    return new ApiError(0, code || "Unreachable", message);
  }
}

/**
 * Encodes JSON that is also valid YAML. The server parses an apply patch as YAML, which rejects these characters or
 * treats them as line breaks unless they are escaped.
 */
function encode(body: unknown): string {
  return JSON.stringify(body).replace(/[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g, unicodeEscape);
}

function parseServer(server: string, context: string): URL {
  const address = server.includes("://") ? server : `https://${server}`;
  if (/^https?:/i.test(address) && URL.canParse(address)) return new URL(address);
  throw new UserError(`the server of context "${context}" is not an HTTP address: ${server}; mend the kubeconfig`);
}

async function errorFrom(reply: Incoming): Promise<ApiError> {
  const status = parseObject(await readText(reply)) ?? {};
  return errorFromStatus(
    { ...status, code: reply.status },
    reply.status,
    Number(reply.headers["retry-after"]) || undefined,
  );
}
