// Loopback servers that record what a client sends: an API server with no syncs, proxies, and an OIDC issuer.
import { once } from "node:events";
import http from "node:http";
import http2 from "node:http2";
import https from "node:https";
import net, { type Server, type Socket } from "node:net";
import { text } from "node:stream/consumers";
import { listen, type KeyPair } from "../../support/index.ts";

export interface ApiOptions {
  /** Undefined for plain HTTP. */
  tls?: KeyPair;
  http1?: boolean;
  /** The status for a request, if it is not 200. */
  refuse?: (seen: { authorization?: string }, repeats: number) => number | false;
}

export class Servers {
  /** Each request that was answered with 200. */
  requests: Record<string, unknown>[] = [];
  /** What each client asked a proxy for. */
  proxied: Record<string, unknown>[] = [];
  /** The refresh tokens that the issuer has taken. */
  refreshed: string[] = [];
  port = 0;
  readonly #repeats = new Map<string, number>();
  readonly #servers: Server[] = [];
  readonly #sockets = new Set<Socket>();

  /** Gives the address of the API server. */
  async api({ tls, http1, refuse }: ApiOptions): Promise<string> {
    const handle = (request: any, response: any) => {
      const seen = describe(request);
      const repeats = this.#repeats.get(request.url) ?? 0;
      this.#repeats.set(request.url, repeats + 1);
      const code = refuse?.(seen, repeats) || 200;
      // Some builds of kubectl ask for the version first, in a request of their own making.
      if (code === 200 && !request.url.includes("/version")) this.requests.push(seen);
      response.writeHead(code, { "content-type": "application/json", ...(code >= 429 && { "retry-after": "1" }) });
      response.end(JSON.stringify(code === 200 ? { kind: "List", items: [] } : { kind: "Status", code }));
    };
    const options = { ...tls, requestCert: true, rejectUnauthorized: false };
    const secure = () =>
      http1 ? https.createServer(options, handle) : http2.createSecureServer({ ...options, allowHTTP1: true }, handle);
    this.port = await this.#listen(tls ? secure() : http.createServer(handle));
    return `${tls ? "https" : "http"}://127.0.0.1:${this.port}`;
  }

  /** An HTTP proxy that leads to the API server whatever it is asked for. Gives its host and port. */
  async httpProxy({ tls, status = 200 }: { tls?: KeyPair; status?: number } = {}): Promise<string> {
    const note = (request: http.IncomingMessage, target?: string) =>
      this.proxied.push({ method: request.method, target, login: decodeBasic(request.headers["proxy-authorization"]) });
    const server = tls ? https.createServer(tls) : http.createServer();
    server.on("connect", (request, client: Socket) => {
      note(request, request.url);
      client.write(`HTTP/1.1 ${status} ${http.STATUS_CODES[status]}\r\n\r\n`);
      if (status === 200) this.#join(client);
      else client.end();
    });
    server.on("request", (request: http.IncomingMessage, response: http.ServerResponse) => {
      const { host, pathname } = new URL(request.url!);
      note(request, host);
      const target = { host: "127.0.0.1", port: this.port, path: pathname, headers: request.headers, agent: false };
      http.get(target, (reply) => reply.pipe(response.writeHead(reply.statusCode!, reply.headers)));
    });
    return `127.0.0.1:${await this.#listen(server)}`;
  }

  /** The same in SOCKS 5 (RFC 1928 and 1929). */
  async socksProxy(): Promise<string> {
    const serve = async (client: Socket) => {
      const next = async (): Promise<Buffer> => (await once(client, "data"))[0];
      const wantsLogin = (await next()).subarray(2).includes(2);
      client.write(Buffer.from([5, wantsLogin ? 2 : 0]));
      let login;
      if (wantsLogin) {
        const sent = await next();
        login = `${sent.subarray(2, 2 + sent[1]!)}:${sent.subarray(3 + sent[1]!)}`;
        client.write(Buffer.from([1, 0]));
      }
      const request = await next();
      const host = request[3] === 3 ? request.subarray(5, -2).toString() : request.subarray(4, -2).join(".");
      this.proxied.push({ target: `${host}:${request.readUInt16BE(request.length - 2)}`, login });
      client.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
      this.#join(client);
    };
    return `127.0.0.1:${await this.#listen(net.createServer((client) => void serve(client).catch(() => {})))}`;
  }

  /** An issuer that gives `idToken` and the refresh token `next` to the client `app` with the secret `s3cret`. */
  async issuer(tls: KeyPair, idToken: string, secretIn: "header" | "form"): Promise<string> {
    const server = https.createServer(tls, async (request, response) => {
      const form = new URLSearchParams(await text(request));
      const reply = (code: number, body: object) =>
        response.writeHead(code, { "content-type": "application/json" }).end(JSON.stringify(body));
      if (request.method === "GET") return reply(200, { issuer: address, token_endpoint: `${address}/token` });
      const client =
        secretIn === "header"
          ? decodeBasic(request.headers.authorization)
          : `${form.get("client_id")}:${form.get("client_secret")}`;
      if (client !== "app:s3cret") return reply(401, { error: "invalid_client" });
      this.refreshed.push(form.get("refresh_token")!);
      reply(200, { access_token: "unused", token_type: "Bearer", id_token: idToken, refresh_token: "next" });
    });
    const address = `https://127.0.0.1:${await this.#listen(server)}`;
    return address;
  }

  forget() {
    [this.requests, this.proxied, this.refreshed] = [[], [], []];
    this.#repeats.clear();
  }

  stop() {
    for (const server of this.#servers) server.close();
    for (const socket of this.#sockets) socket.destroy();
  }

  #listen(server: Server): Promise<number> {
    this.#servers.push(server.on("connection", (socket) => this.#sockets.add(socket.on("error", () => {}))));
    return listen(server);
  }

  #join(client: Socket) {
    const server = net.connect(this.port, "127.0.0.1");
    for (const socket of [client, server]) socket.on("error", () => (client.destroy(), server.destroy()));
    client.pipe(server).pipe(client);
  }
}

function decodeBasic(header: string | undefined): string | undefined {
  return header && atob(header.replace("Basic ", ""));
}

/** Who a request says that it is, and how it came. */
function describe({ headers, rawHeaders, socket, httpVersion, url }: any) {
  const impersonate: Record<string, string[]> = {};
  for (let index = 0; index < rawHeaders.length; index += 2) {
    const [, name] = /^impersonate-(.*)/.exec(rawHeaders[index].toLowerCase()) ?? [];
    const value = Buffer.from(rawHeaders[index + 1], "latin1").toString();
    if (name) (impersonate[decodeURIComponent(name)] ??= []).push(value);
  }
  return {
    authorization: headers.authorization,
    certificate: socket.getPeerCertificate?.().subject?.CN,
    impersonate,
    serverName: socket.servername || undefined,
    httpVersion,
    prefix: url.split("/apis")[0],
  };
}
