// A server on loopback that keeps each request, and answers as its service would unless a test says otherwise.
import http, { type IncomingHttpHeaders } from "node:http";
import https from "node:https";
import { text } from "node:stream/consumers";
import { expect, onTestFinished } from "vitest";
import { listen, Signal, type KeyPair } from "../../support/index.ts";

export interface Received {
  readonly at: number;
  readonly method: string;
  readonly path: string;
  readonly headers: IncomingHttpHeaders;
  readonly text: string;
  readonly json: any;
  /** Undefined until it is answered. */
  status?: number;
}

export interface Reply {
  readonly status: number;
  readonly headers?: Record<string, string>;
  readonly body?: unknown;
}

/** It throws for a request that breaks a documented rule. That is answered with 400, and fails the test. */
export type Service = (request: Received, earlier: readonly Received[]) => Reply;

export class Receiver {
  url = "";
  port = 0;
  readonly requests: Received[] = [];
  /** Answers in place of the service. A promise holds the request until it resolves. */
  intercept: ((request: Received) => Reply | undefined | Promise<Reply | undefined>) | undefined;
  readonly #changed = new Signal();
  readonly #faults: string[] = [];

  static async start(service: Service = () => ({ status: 200 }), tls?: KeyPair): Promise<Receiver> {
    const receiver = new Receiver();
    const handle = (request: any, response: any) => void receiver.#handle(service, request, response).catch(() => {});
    const server = tls ? https.createServer(tls, handle) : http.createServer(handle);
    receiver.port = await listen(server);
    receiver.url = `${tls ? "https" : "http"}://127.0.0.1:${receiver.port}`;
    onTestFinished(() => {
      server.close();
      server.closeAllConnections();
      expect(receiver.#faults).toEqual([]);
    });
    return receiver;
  }

  /** The requests that were answered with a success. */
  get taken(): Received[] {
    return this.requests.filter(({ status = 0 }) => status >= 200 && status < 300);
  }

  /** Answers nothing until the result is called. */
  hold(): () => void {
    let release: (nothing: undefined) => void;
    const released = new Promise<undefined>((resolve) => (release = resolve));
    this.intercept = () => released;
    return () => release((this.intercept = undefined));
  }

  until<T>(check: () => T) {
    const checked = () => (expect(this.#faults).toEqual([]), check());
    const seen = () => this.requests.map(({ path, status, text }) => `${status} ${path} ${text.slice(0, 300)}`);
    return this.#changed.until(checked, () => `${check}. So far:\n${seen().join("\n")}`);
  }

  /** The bodies that it has taken, once there are this many. */
  async bodies(count: number): Promise<any[]> {
    await this.until(() => this.taken.length >= count);
    return this.taken.map(({ json }) => json);
  }

  async #handle(service: Service, incoming: http.IncomingMessage, response: http.ServerResponse) {
    const { method = "", url: path = "", headers } = incoming;
    const [at, body] = [performance.now(), await text(incoming)];
    const request: Received = { at, method, path, headers, text: body, json: body && JSON.parse(body) };
    const earlier = [...this.requests];
    this.requests.push(request);
    this.#changed.notify();
    let reply: Reply = { status: 400 };
    try {
      reply = (await this.intercept?.(request)) ?? service(request, earlier);
    } catch (error) {
      this.#faults.push(`${method} ${path}: ${(error as Error).message}`);
    }
    request.status = reply.status;
    const answer = typeof reply.body === "string" ? reply.body : JSON.stringify(reply.body ?? {});
    response.writeHead(reply.status, reply.headers).end(answer);
    this.#changed.notify();
  }
}
