// Stands between the product and the API server. It shows each request, and misbehaves on demand: in HTTP, by rules,
// and below TLS, as a network does.
import { once } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import { createSecureServer, type ServerHttp2Session } from "node:http2";
import { Agent, createServer as createHttp1Server } from "node:https";
import { connect, createServer, type AddressInfo, type Server, type Socket } from "node:net";
import { text } from "node:stream/consumers";
import type { ControlPlane } from "./control-plane.ts";
import { Exchange, type Relay } from "./exchange.ts";
import { Signal } from "./waiting.ts";

export const PROTOCOLS = ["HTTP/2", "HTTP/1.1"] as const;
export type Protocol = (typeof PROTOCOLS)[number];

/** Fields that a request must have, or a test of it. */
export type Match = Partial<Pick<Exchange, "verb" | "resource" | "name" | "token">> | ((seen: Exchange) => unknown);

interface Rule {
  match: Match;
  act: (exchange: Exchange) => unknown;
  times: number;
}

const matches = (exchange: Exchange, match: Match) =>
  typeof match === "function"
    ? match(exchange)
    : Object.entries(match).every(([field, value]) => exchange[field as keyof Exchange] === value);

export async function listen(server: Server, port = 0): Promise<number> {
  await once(server.listen(port, "127.0.0.1"), "listening");
  return (server.address() as AddressInfo).port;
}

export class ApiProxy {
  server = "";
  /** When each connection was made. */
  readonly connections: number[] = [];
  readonly requests: Exchange[] = [];
  readonly #relay: Relay;
  readonly #http: Server;
  readonly #front = createServer({ noDelay: true }, (socket) => this.#link(socket));
  readonly #sockets = new Set<Socket>();
  readonly #sessions = new Set<ServerHttp2Session>();
  readonly #rules = new Set<Rule>();
  readonly #holds = new Map<Match, Promise<void>>();
  readonly #changed = new Signal();
  #httpPort = 0;
  #down = false;

  private constructor(plane: ControlPlane, protocol: Protocol) {
    this.#relay = {
      server: plane.server,
      agent: new Agent({ ca: plane.ca, keepAlive: true, timeout: 5000 }),
      changed: () => this.#changed.notify(),
      cleared: (exchange) => this.#cleared(exchange),
    };
    const handle = (request: any, response: any) =>
      void this.#handle(request, response).catch(() => response.destroy());
    this.#http =
      protocol === "HTTP/2"
        ? createSecureServer({ ...plane.tls, allowHTTP1: true }, handle)
        : createHttp1Server(plane.tls, handle);
    this.#http.on("session", (session: ServerHttp2Session) => {
      this.#sessions.add(session.on("close", () => this.#sessions.delete(session)));
    });
  }

  static async start(plane: ControlPlane, protocol: Protocol = "HTTP/2"): Promise<ApiProxy> {
    const proxy = new ApiProxy(plane, protocol);
    proxy.#httpPort = await listen(proxy.#http);
    proxy.server = `https://127.0.0.1:${await listen(proxy.#front)}`;
    return proxy;
  }

  /** Hands matching requests to `act` instead of passing them on, so many times or until the result is called. */
  on(match: Match, act: Rule["act"], times = Infinity): () => void {
    const rule = { match, act, times };
    this.#rules.add(rule);
    return () => void this.#rules.delete(rule);
  }

  /** Holds back matching requests, and the events of matching open watches, until the result is called. */
  hold(match: Match): () => void {
    let release: () => void;
    this.#holds.set(match, new Promise((resolve) => (release = resolve)));
    return () => {
      this.#holds.delete(match);
      release();
    };
  }

  get held(): Exchange[] {
    return this.requests.filter(({ held }) => held);
  }

  /** Keeps the next matching request, for the caller to deal with. */
  trap(match: Match): Promise<Exchange> {
    let trapped: Exchange | undefined;
    this.on(match, (exchange) => (trapped = exchange), 1);
    return this.until(() => trapped, "the request to trap");
  }

  /** The matching requests that have arrived from this time on. */
  seen(match: Match = {}, since = 0): Exchange[] {
    return this.requests.filter((exchange) => exchange.at >= since && matches(exchange, match));
  }

  openWatches(resource?: string): Exchange[] {
    return this.seen({ verb: "watch", ...(resource && { resource }) }).filter((w) => w.code === 200 && !w.ended);
  }

  /** The newest open watch of a kind, once there is one. */
  watchOf(resource: string): Promise<Exchange> {
    return this.until(() => this.openWatches(resource).at(-1), `a watch of ${resource}`);
  }

  /** Waits until `check` holds, trying it whenever a request arrives, is held, is answered or ends. */
  until<T>(check: () => T, what = String(check)) {
    return this.#changed.until(check, () => `the proxy to see ${what}`);
  }

  /** Every present connection stays open, and carries nothing more. New ones work. */
  silence() {
    for (const socket of this.#sockets) socket.unpipe().pause();
  }

  /** Resets every connection, and each new one, until the result is called. */
  goDown(): () => void {
    this.#down = true;
    for (const socket of this.#sockets) socket.resetAndDestroy();
    return () => void (this.#down = false);
  }

  /** Asks the client to leave each HTTP/2 connection. Without an error code, open streams carry on. */
  goAway(code?: number) {
    for (const session of this.#sessions) session.goaway(code);
  }

  stop() {
    this.#front.close();
    this.#http.close();
    for (const socket of this.#sockets) socket.destroy();
    this.#relay.agent.destroy();
  }

  #link(outer: Socket) {
    this.connections.push(Date.now());
    this.#changed.notify();
    if (this.#down) return void outer.on("error", () => {}).resetAndDestroy();
    const inner = connect({ port: this.#httpPort, host: "127.0.0.1", noDelay: true });
    for (const [from, to] of [
      [outer, inner],
      [inner, outer],
    ] as const) {
      this.#sockets.add(from);
      from.on("error", () => from.isPaused() || to.destroy()).on("close", () => this.#sockets.delete(from));
      from.pipe(to);
    }
  }

  async #cleared(exchange: Exchange) {
    for (const [match, released] of this.#holds) {
      if (!matches(exchange, match)) continue;
      exchange.held = true;
      this.#changed.notify();
      await released;
    }
    exchange.held = false;
  }

  async #handle(request: IncomingMessage, response: ServerResponse) {
    const exchange = new Exchange(request, await text(request), response, this.#relay);
    this.requests.push(exchange);
    const rule = [...this.#rules].find(({ match }) => matches(exchange, match));
    if (rule && --rule.times === 0) this.#rules.delete(rule);
    const handled = rule ? rule.act(exchange) : exchange.forward();
    this.#changed.notify();
    await Promise.resolve(handled).catch(() => exchange.ended || exchange.cut());
  }
}
