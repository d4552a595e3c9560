import http2, { type ClientHttp2Session } from "node:http2";
import type { Socket } from "node:net";
import type { TLSSocket } from "node:tls";
import type { TlsOptions } from "../config/credentials.ts";
import { startTls, tunnelTo } from "./socket.ts";
import { abortable, CONNECT_TIMEOUT, type Incoming, type Outgoing, type Transport } from "./transport.ts";

/** The server chose HTTP/1.1. */
export class NoHttp2Error extends Error {}

/** Ends a watch whose connection has received a GOAWAY. */
export class GoAwayError extends Error {}

/** A ping goes out this often, and must be answered before the next. */
const PING_INTERVAL = 8000;
/**
 * The minimum that RFC 9113 recommends servers allow. Watches hold their streams indefinitely, so a request beyond this
 * limit gets a new connection instead of waiting.
 */
const STREAMS_PER_CONNECTION = 100;
const WINDOW = 1 << 20;

/** HTTP/2: requests and watches share a connection until it reaches its stream limit or receives a GOAWAY. */
export class Http2Transport implements Transport {
  readonly #server: URL;
  readonly #proxy: URL | undefined;
  readonly #connections = new Set<Connection>();

  constructor(server: URL, proxy?: URL) {
    this.#server = server;
    this.#proxy = proxy;
  }

  send(request: Outgoing): Promise<Incoming> {
    const options = request.credentials.tls;
    for (const connection of this.#connections) if (connection.accepts(options)) return connection.send(request);
    const connection: Connection = new Connection(this.#server, this.#proxy, options, () =>
      this.#connections.delete(connection),
    );
    this.#connections.add(connection);
    return connection.send(request);
  }

  close(): void {
    for (const connection of this.#connections) connection.destroy();
  }
}

class Connection {
  readonly #options: TlsOptions;
  readonly #ready: Promise<ClientHttp2Session>;
  readonly #watches = new Set<http2.ClientHttp2Stream>();
  #session: ClientHttp2Session | undefined;
  /** Undefined while the tunnel is being opened. */
  #socket: TLSSocket | undefined;
  #destroyed = false;
  #streams = 0;

  constructor(server: URL, proxy: URL | undefined, options: TlsOptions, closed: () => void) {
    this.#options = options;
    this.#ready = proxy
      ? tunnelTo(server, proxy, options).then((tunnel) => this.#handshake(server, closed, tunnel))
      : this.#handshake(server, closed);
    this.#ready.catch(closed);
  }

  accepts(options: TlsOptions): boolean {
    const session = this.#session;
    if (this.#socket?.destroyed || session?.closed || session?.destroyed) return false;
    const limit = Math.min(session?.remoteSettings.maxConcurrentStreams ?? Infinity, STREAMS_PER_CONNECTION);
    // A client certificate belongs to the connection, so a renewed one needs another.
    return this.#streams < limit && options.cert === this.#options.cert;
  }

  async send({ method, path, headers, body, streaming, signal }: Outgoing): Promise<Incoming> {
    this.#count(1);
    let stream: http2.ClientHttp2Stream;
    try {
      const session = this.#session ?? (await abortable(this.#ready, signal));
      stream = session.request({ ...headers, ":method": method, ":path": path }, { endStream: !body, signal });
    } catch (error) {
      this.#count(-1);
      throw error;
    }
    if (streaming) this.#watches.add(stream);
    return new Promise((resolve, reject) => {
      stream.on("response", (reply) => resolve({ status: reply[":status"] ?? 0, headers: reply, body: stream }));
      stream.on("error", reject);
      stream.on("close", () => {
        this.#watches.delete(stream);
        this.#count(-1);
        reject(new Error("the connection was closed"));
      });
      if (body) stream.end(body);
    });
  }

  destroy(): void {
    this.#destroyed = true;
    this.#session?.destroy();
    this.#socket?.destroy();
  }

  /** Counts open streams, and unrefs the socket when there are none so that it does not keep the process alive. */
  #count(change: number): void {
    this.#streams += change;
    // On a destroyed socket, ref() and unref() each leak a listener for a "connect" event that never fires.
    if (!this.#socket || this.#socket.destroyed) return;
    if (this.#streams > 0) this.#socket.ref();
    else this.#socket.unref();
  }

  /**
   * A session cannot ping after GOAWAY, so end its watches to make them reconnect. Other requests have timeouts and are
   * left to finish.
   */
  #drain(): void {
    if (this.#streams === 0) this.destroy();
    for (const stream of this.#watches) stream.destroy(new GoAwayError("the server sent GOAWAY"));
  }

  #handshake(server: URL, closed: () => void, tunnel?: Socket): Promise<ClientHttp2Session> {
    const socket = (this.#socket = startTls(server, this.#options, ["h2", "http/1.1"], tunnel).setNoDelay());
    if (this.#destroyed) socket.destroy();
    const timer = setTimeout(() => socket.destroy(new Error("the connection timed out")), CONNECT_TIMEOUT).unref();
    return new Promise((resolve, reject) => {
      socket.on("error", reject);
      socket.on("close", () => {
        clearTimeout(timer);
        reject(new Error("the connection was closed"));
        closed();
      });
      socket.on("secureConnect", () => {
        clearTimeout(timer);
        if (socket.alpnProtocol === "h2") resolve(this.#open(server, socket));
        else socket.destroy(new NoHttp2Error());
      });
    });
  }

  #open(server: URL, socket: TLSSocket): ClientHttp2Session {
    const session = http2.connect(server.origin, {
      createConnection: () => socket,
      settings: { enablePush: false, initialWindowSize: WINDOW },
      maxSessionMemory: 256,
    });
    session.on("connect", () => session.setLocalWindowSize(4 * WINDOW));
    // Each stream gets the error too, and reports it.
    session.on("error", () => {});
    let answered = true;
    let read = 0;
    const pings = setInterval(() => {
      if (session.closed) this.#drain();
      else if (!answered && socket.bytesRead === read) {
        session.destroy(new Error("the connection went silent"));
        socket.destroy();
      } else if (answered && !session.destroyed) {
        answered = false;
        session.ping(() => (answered = true));
      }
      read = socket.bytesRead;
    }, PING_INTERVAL).unref();
    socket.on("close", () => clearInterval(pings));
    this.#session = session;
    return session;
  }
}
