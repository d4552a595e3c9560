import http from "node:http";
import https from "node:https";
import { hostOf, type Incoming, type Outgoing, type Transport } from "./transport.ts";

/** HTTP/1.1, for proxies and for servers that speak nothing newer. */
export class Http1Transport implements Transport {
  readonly #server: URL;
  readonly #protocol: typeof http | typeof https;
  readonly #agent: http.Agent;

  constructor(server: URL) {
    this.#server = server;
    this.#protocol = server.protocol === "https:" ? https : http;
    // Idle connections are dropped soon, so that few can have gone silent by the time that they are used again.
    this.#agent = new this.#protocol.Agent({ keepAlive: true, timeout: 5000 });
  }

  send(outgoing: Outgoing): Promise<Incoming> {
    const { method, path, headers, body, credentials, signal } = outgoing;
    return new Promise((resolve, reject) => {
      const agent = credentials.proxyAgent ?? this.#agent;
      const target = { host: hostOf(this.#server), port: this.#server.port || undefined };
      const request = this.#protocol.request({ ...credentials.tls, ...target, agent, method, path, headers, signal });
      let answered = false;
      request.on("response", (reply) => {
        answered = true;
        resolve({ status: reply.statusCode ?? 0, headers: reply.headers, body: reply });
      });
      request.on("error", (error: NodeJS.ErrnoException) => {
        // The other end may close an idle connection just as we use it again. A read can simply be repeated.
        const stale = request.reusedSocket && !answered && error.code === "ECONNRESET" && !signal.aborted;
        if (stale && method === "GET") resolve(this.send(outgoing));
        else reject(error);
      });
      // A proxy agent that is still connecting does not heed the signal.
      signal.addEventListener("abort", () => reject(signal.reason as Error));
      request.end(body);
    });
  }

  close(): void {
    this.#agent.destroy();
  }
}
