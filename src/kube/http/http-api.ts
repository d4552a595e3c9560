import { setMaxListeners } from "node:events";
import { onAbort } from "../../util/abort.ts";
import { monotonicNow } from "../../util/clock.ts";
import { messageOf } from "../../util/errors.ts";
import { asObject, asString, type JsonObject } from "../../util/json.ts";
import { unicodeEscape } from "../../util/text.ts";
import type { Api, ApiRequest, LineHandler } from "../api.ts";
import { CredentialSource } from "../config/credential-source.ts";
import type { Credentials } from "../config/credentials.ts";
import type { Context } from "../config/kubeconfig.ts";
import { isLoopback, proxyFor } from "../config/proxy.ts";
import { serverOf } from "../config/server.ts";
import { ApiError, errorFromStatus } from "../errors.ts";
import { ServerClock } from "../server-clock.ts";
import { parseObject, readLines, readObject, readText, readTextLines } from "./body.ts";
import { Http1Transport } from "./http1.ts";
import { GoAwayError, Http2Transport, NoHttp2Error } from "./http2.ts";
import { RequestTimeout } from "./request-timeout.ts";
import { abortable, type Incoming, type Outgoing, type Transport } from "./transport.ts";

/** Errors that mean the server did not process the request, as after a GOAWAY, so it is safe to send again. */
const NOT_PROCESSED = /REFUSED_STREAM|GOAWAY|session has been destroyed/;

/** A request, and whether its response is streamed. */
interface Call extends ApiRequest {
  readonly streaming: boolean;
}

interface Answered {
  readonly sentAt: number;
  readonly reply: Incoming;
}

export interface HttpOptions {
  /**
   * Whether a write is sent however long its login took. By default it times out, since the controller's writes rest on
   * what was true a moment ago, and on its Lease.
   */
  readonly writesAwaitLogin?: boolean;
}

/** A client for the API server of a kubeconfig context. It uses HTTP/2 if possible, and HTTP/1.1 otherwise. */
export class HttpApi implements Api {
  readonly server: string;
  readonly clock = new ServerClock();
  readonly #url: URL;
  readonly #credentials: CredentialSource;
  readonly #proxy: URL | undefined;
  readonly #writesAwaitLogin: boolean;
  readonly #compress: boolean;
  #transport: Transport;

  constructor(context: Context, env = process.env, { writesAwaitLogin = false }: HttpOptions = {}) {
    const url = (this.#url = serverOf(context));
    this.server = url.origin + url.pathname.replace(/\/+$/, "");
    this.#proxy = proxyFor(url, asString(context.cluster["proxy-url"]), env);
    this.#credentials = new CredentialSource(context, this.clock);
    this.#writesAwaitLogin = writesAwaitLogin;
    this.#compress = context.cluster["disable-compression"] !== true && !isLoopback(url);
    const Protocol = url.protocol === "http:" || env.DISABLE_HTTP2 ? Http1Transport : Http2Transport;
    this.#transport = new Protocol(url, this.#proxy);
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
      return readLines(reply, (text) => handler.line(text), request.wants).catch((error: unknown) => {
        if (!(error instanceof GoAwayError)) throw error;
      });
    });
  }

  close(): void {
    this.#transport.close();
  }

  async #exchange<T>(request: Call, read: (reply: Incoming) => Promise<T>): Promise<T> {
    const { signal } = request;
    const abort = new AbortController();
    const cancel = (): void => abort.abort(new Error("the request was cancelled"));
    const timeout = new RequestTimeout(request, abort);
    // A request may be tried on many connections that turn out to be closed, and each adds a listener.
    setMaxListeners(Infinity, abort.signal);
    const stopListening = onAbort(signal, cancel);
    if (signal?.aborted) cancel();
    try {
      const { reply, sentAt } = await this.#authenticated(request, timeout, abort.signal);
      if (reply.status >= 300) throw await errorFrom(reply);
      // An error may come from a load balancer, with that machine's time.
      this.clock.learn(reply.headers.date, sentAt);
      timeout.opened();
      const result = await read(reply);
      abort.signal.throwIfAborted();
      return result;
    } catch (error) {
      if (error instanceof ApiError) throw error;
      // The parser's own message would quote the reply, which may hold a Secret.
      if (error instanceof SyntaxError) throw new ApiError(0, "BadReply", `${this.server} sent malformed JSON`);
      throw this.#unreachable(abort.signal.aborted ? abort.signal.reason : error);
    } finally {
      timeout.stop();
      stopListening();
    }
  }

  /** Sends a request. After a 401 it reloads the credentials, and retries once if they have changed. */
  async #authenticated(request: Call, timeout: RequestTimeout, signal: AbortSignal): Promise<Answered> {
    const awaitsLogin = (request.method ?? "GET") === "GET" ? !request.timeoutIncludesLogin : this.#writesAwaitLogin;
    const load = async (loading: Promise<Credentials>): Promise<Credentials> => {
      if (awaitsLogin) timeout.stop();
      else timeout.start();
      const credentials = await abortable(loading, signal);
      timeout.start();
      return credentials;
    };
    const send = async (credentials: Credentials): Promise<Answered> => ({
      sentAt: monotonicNow(),
      reply: await this.#send(this.#outgoing(request, credentials, signal)),
    });

    const loading = this.#credentials.get();
    const used = await load(loading);
    const first = await send(used);
    if (first.reply.status !== 401) return first;

    const rejection = await errorFrom(first.reply);
    if (this.#url.protocol === "http:" && !used.headers.authorization) {
      const message = `${this.server} wants credentials, which are sent only over https://; mend the kubeconfig's server`;
      throw new ApiError(401, rejection.reason, message);
    }
    this.#credentials.reject(loading);
    const renewed = await load(this.#credentials.get());
    if (renewed.headers.authorization === used.headers.authorization && renewed.tls.cert === used.tls.cert)
      throw rejection;
    return send(renewed);
  }

  async #send(outgoing: Outgoing): Promise<Incoming> {
    outgoing.signal.throwIfAborted();
    try {
      return await this.#transport.send(outgoing);
    } catch (error) {
      if (error instanceof NoHttp2Error) {
        if (this.#transport instanceof Http2Transport) this.#transport = new Http1Transport(this.#url, this.#proxy);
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

async function errorFrom(reply: Incoming): Promise<ApiError> {
  const status = parseObject(await readText(reply)) ?? {};
  return errorFromStatus(
    { ...status, code: reply.status },
    reply.status,
    Number(reply.headers["retry-after"]) || undefined,
  );
}
