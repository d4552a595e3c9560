import http from "node:http";
import https from "node:https";
import type { Duplex } from "node:stream";
import type { TlsOptions } from "../config/credentials.ts";
import { authorizationInUrl } from "../config/user.ts";
import { startTls, tunnelTo } from "./socket.ts";
import { hostOf, type Incoming, type Outgoing, type Transport } from "./transport.ts";

/** HTTP/1.1, for servers without HTTP/2. */
export class Http1Transport implements Transport {
  readonly #server: URL;
  readonly #protocol: typeof http | typeof https;
  readonly #agent: http.Agent;
  /** Set if requests are handed to an HTTP proxy as they are, rather than sent through a tunnel. */
  readonly #forwarder: URL | undefined;

  constructor(server: URL, proxy?: URL) {
    this.#server = server;
    this.#protocol = server.protocol === "https:" ? https : http;
    // Close idle connections early, so that a dead one is rarely reused.
    this.#agent = new this.#protocol.Agent({ keepAlive: true, timeout: 5000 });
    this.#forwarder = server.protocol === "http:" && proxy?.protocol.startsWith("http") ? proxy : undefined;
    if (proxy) connectThrough(this.#agent, proxy, server);
  }

  send(outgoing: Outgoing): Promise<Incoming> {
    const { method, body, credentials, signal } = outgoing;
    const path = this.#forwarder ? this.#server.origin + outgoing.path : outgoing.path;
    const login = this.#forwarder && authorizationInUrl(this.#forwarder);
    const headers = login ? { ...outgoing.headers, "proxy-authorization": login } : outgoing.headers;
    return new Promise((resolve, reject) => {
      const agent = this.#agent;
      const target = { host: hostOf(this.#server), port: this.#server.port || undefined, tls: credentials.tls };
      const request = this.#protocol.request({ ...credentials.tls, ...target, agent, method, path, headers, signal });
      let answered = false;
      request.on("response", (reply) => {
        answered = true;
        resolve({ status: reply.statusCode ?? 0, headers: reply.headers, body: reply });
      });
      request.on("error", (error: NodeJS.ErrnoException) => {
        // The server may close an idle connection just as it is reused. A GET is safe to retry.
        const stale = request.reusedSocket && !answered && error.code === "ECONNRESET" && !signal.aborted;
        if (stale && method === "GET") resolve(this.send(outgoing));
        else reject(error);
      });
      // A request ignores the signal while its tunnel is being opened.
      signal.addEventListener("abort", () => reject(signal.reason as Error));
      // With a string, Node would encode the headers a second time.
      request.end(body === undefined ? undefined : Buffer.from(body));
    });
  }

  close(): void {
    this.#agent.destroy();
  }
}

function connectThrough(agent: http.Agent, proxy: URL, server: URL): void {
  // The agent passes on the options of the request that needs the connection.
  const createConnection = (
    { tls }: { tls: TlsOptions },
    done: (error: Error | null, socket?: Duplex) => void,
  ): void => {
    tunnelTo(server, proxy, tls)
      .then((tunnel) => (server.protocol === "https:" ? startTls(server, tls, ["http/1.1"], tunnel) : tunnel))
      .then((socket) => done(null, socket), done);
  };
  Object.assign(agent, { createConnection });
}
