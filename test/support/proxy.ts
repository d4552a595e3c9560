// Stands between the product and the API server, to see request headers and to hold requests or watches back.
import { once } from "node:events";
import { createSecureServer, type Http2ServerRequest, type Http2ServerResponse } from "node:http2";
import { request as forward } from "node:https";
import type { AddressInfo, Socket } from "node:net";
import { buffer } from "node:stream/consumers";
import type { ControlPlane } from "./control-plane.ts";
import { Signal } from "./waiting.ts";

export interface ProxiedRequest {
  method: string;
  url: string;
  accept: string;
  body: string;
  isWatch: boolean;
  /** Whether it is being held back. */
  held: boolean;
  ended: boolean;
}

type Matcher = (request: ProxiedRequest) => unknown;

export class ApiProxy {
  readonly requests: ProxiedRequest[] = [];
  server = "";
  readonly #plane: ControlPlane;
  readonly #listener;
  readonly #sockets = new Set<Socket>();
  readonly #holds = new Map<Matcher, Promise<void>>();
  readonly #changed = new Signal();

  private constructor(plane: ControlPlane) {
    this.#plane = plane;
    this.#listener = createSecureServer({ ...plane.tls, allowHTTP1: true }, (request, response) => {
      this.#relay(request, response).catch(() => response.destroy());
    });
    this.#listener.on("connection", (socket) => this.#sockets.add(socket));
  }

  static async start(plane: ControlPlane): Promise<ApiProxy> {
    const proxy = new ApiProxy(plane);
    await once(proxy.#listener.listen(0, "127.0.0.1"), "listening");
    proxy.server = `https://127.0.0.1:${(proxy.#listener.address() as AddressInfo).port}`;
    return proxy;
  }

  /** Holds back matching requests, and the events of matching open watches, until the result is called. */
  hold(matches: Matcher): () => void {
    let release: () => void;
    this.#holds.set(matches, new Promise((resolve) => (release = resolve)));
    return () => {
      this.#holds.delete(matches);
      release();
    };
  }

  get held(): ProxiedRequest[] {
    return this.requests.filter(({ held }) => held);
  }

  /** Waits until `check` holds, trying it whenever a request arrives, is held or ends. */
  until<T>(check: () => T) {
    return this.#changed.until(check, () => `the proxy to see ${check}`);
  }

  stop() {
    this.#listener.close();
    for (const socket of this.#sockets) socket.destroy();
  }

  async #pass(seen: ProxiedRequest) {
    for (const [matches, released] of this.#holds) {
      if (!matches(seen)) continue;
      seen.held = true;
      this.#changed.notify();
      await released;
    }
    seen.held = false;
  }

  async #relay(request: Http2ServerRequest, response: Http2ServerResponse) {
    const { method, url } = request;
    const body = await buffer(request);
    const accept = request.headers.accept ?? "";
    const isWatch = /[?&]watch=(true|1)/.test(url);
    const seen = { method, url, accept, body: body.toString(), isWatch, held: false, ended: false };
    this.requests.push(seen);
    this.#changed.notify();
    const closed = new AbortController();
    response.once("close", () => {
      seen.ended = true;
      closed.abort();
      this.#changed.notify();
    });
    await this.#pass(seen);

    const options = { method, headers: endToEnd(request.headers), ca: this.#plane.ca };
    const upstream = forward(this.#plane.server + url, { ...options, agent: false, signal: closed.signal });
    upstream.on("error", () => response.destroy()).end(body);
    const [answer] = await once(upstream, "response");
    response.writeHead(answer.statusCode, endToEnd(answer.headers));
    for await (const chunk of answer) {
      if (isWatch) await this.#pass(seen);
      response.write(chunk);
    }
    response.end();
  }
}

function endToEnd(headers: object) {
  const hopByHop = /^(:|(host|connection|keep-alive|transfer-encoding)$)/;
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !hopByHop.test(name)));
}
