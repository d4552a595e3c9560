// One request that the proxy has received, and each thing that can be done to it.
import { once } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import { request as send, type Agent } from "node:https";
import { setTimeout as delay } from "node:timers/promises";

/** What an exchange needs of its proxy. */
export interface Relay {
  server: string;
  agent: Agent;
  changed(): void;
  /** Resolves when nothing holds the exchange back. */
  cleared(exchange: Exchange): Promise<void>;
}

export const failure = (code: number, reason: string) => ({
  ...{ apiVersion: "v1", kind: "Status", status: "Failure" },
  ...{ code, reason, message: `injected ${reason}` },
});

export class Exchange {
  readonly at = Date.now();
  readonly method: string;
  readonly url: string;
  readonly accept: string;
  readonly query: URLSearchParams;
  /** The plural, as in `deployments`. Empty for discovery. */
  readonly resource: string;
  readonly name: string;
  readonly verb: "watch" | "list" | "get" | "write";
  readonly token: string;
  /** The status that was sent to the client, once there is one. */
  code: number | undefined;
  /** Whether it is being held back. */
  held = false;
  ended = false;
  /** Each piece of the reply is passed on this many milliseconds late. */
  lag = 0;
  readonly #request: IncomingMessage;
  readonly #response: ServerResponse;
  readonly #relay: Relay;
  readonly #over = new AbortController();

  constructor(
    request: IncomingMessage,
    readonly body: string,
    response: ServerResponse,
    relay: Relay,
  ) {
    const { pathname, searchParams } = new URL(request.url!, relay.server);
    const path = /^\/(?:api|apis\/[^/]+)\/[^/]+(?:\/namespaces\/[^/]+)?\/([^/]+)(?:\/([^/]+))?/.exec(pathname);
    this.method = request.method!;
    this.url = request.url!;
    this.accept = request.headers.accept ?? "";
    this.query = searchParams;
    this.resource = path?.[1] ?? "";
    this.name = path?.[2] ?? "";
    const read = searchParams.has("watch") ? "watch" : this.resource && !this.name ? "list" : "get";
    this.verb = this.method === "GET" ? read : "write";
    this.token = request.headers.authorization?.replace("Bearer ", "") ?? "";
    this.#request = request;
    this.#response = response;
    this.#relay = relay;
    response.on("error", () => {});
    response.once("close", () => this.#finish());
  }

  get isWatch(): boolean {
    return this.verb === "watch";
  }

  /** Passes the request on, and the reply back. */
  async forward() {
    await this.#relay.cleared(this);
    if (this.ended) return;
    const answer = await this.#ask(this.#over.signal);
    this.#begin(answer.statusCode!, endToEnd(answer.headers));
    let passed = Promise.resolve();
    for await (const chunk of answer) {
      const due = this.lag > 0 && delay(this.lag, undefined, { ref: false });
      passed = passed.then(async () => {
        await due;
        if (this.isWatch) await this.#relay.cleared(this);
        if (!this.ended) this.#response.write(chunk);
      });
    }
    await passed;
    this.end();
  }

  /** Passes the request on, even if the client has gone, and keeps the reply from it. Gives the server's status. */
  async commit(): Promise<number> {
    const answer = await this.#ask();
    await once(answer.resume(), "end");
    return answer.statusCode!;
  }

  /** Answers as the API server does when it refuses. */
  refuse(code: number, reason: string, headers = {}) {
    this.answer(code, JSON.stringify(failure(code, reason)), { "content-type": "application/json", ...headers });
  }

  answer(code: number, text: string, headers = {}) {
    this.#begin(code, headers);
    this.end(text);
  }

  /** Ends the reply in good order, after this last text. */
  end(text = "") {
    if (!this.ended) this.#response.end(text);
    this.#finish();
  }

  /** Breaks the reply off: the stream on HTTP/2, and the connection on HTTP/1.1. */
  cut() {
    this.#response.destroy(new Error("cut"));
    this.#finish();
  }

  #begin(code: number, headers: object) {
    this.code = code;
    this.#response.writeHead(code, { ...headers }).flushHeaders();
    this.#relay.changed();
  }

  #finish() {
    this.ended = true;
    this.#over.abort();
    this.#relay.changed();
  }

  async #ask(signal?: AbortSignal): Promise<IncomingMessage> {
    const { server, agent } = this.#relay;
    const options = { method: this.method, headers: endToEnd(this.#request.headers), agent };
    const sent = send(server + this.url, options).on("error", () => {});
    let received: IncomingMessage | undefined;
    sent.once("response", (response) => (received = response));
    // After a whole reply, the socket may be serving another request.
    signal?.addEventListener("abort", () => received?.complete || sent.destroy());
    const [answer] = await once(sent.end(this.body), "response");
    return answer;
  }
}

function endToEnd(headers: object) {
  const hopByHop = /^(:|(host|connection|keep-alive|transfer-encoding)$)/;
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !hopByHop.test(name)));
}
