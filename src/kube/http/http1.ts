import http from "node:http";
import https from "node:https";
import { hostOf, type Incoming, type Outgoing, type Transport } from "./transport.ts";

/** HTTP/1.1, for proxies and for servers without HTTP/2. */
export class Http1Transport implements Transport {
  readonly #server: URL;
  readonly #protocol: typeof http | typeof https;
  readonly #agent: http.Agent;

  constructor(server: URL) {
    this.#server = server;
    this.#protocol = server.protocol === "https:" ? https : http;
    // Close idle connections early, so that a dead one is rarely reused.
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
        // The server may close an idle connection just as it is reused. A GET is safe to retry.
        const stale = request.reusedSocket && !answered && error.code === "ECONNRESET" && !signal.aborted;
        if (stale && method === "GET") resolve(this.send(outgoing));
        else reject(error);
      });
      // A proxy agent ignores the signal while it is still connecting.
      signal.addEventListener("abort", () => reject(signal.reason as Error));
      request.end(body);
    });
  }

  close(): void {
    this.#agent.destroy();
  }
}
