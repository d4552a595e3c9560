// Connections through a proxy. They are plain sockets, so HTTP/2 and its pings work over them.
import { request as httpRequest } from "node:http";
import { connect, isIP, type Socket } from "node:net";
import tls from "node:tls";
import type { TlsOptions } from "../config/credentials.ts";
import { TlsSettings } from "../config/tls.ts";
import { authorizationInUrl } from "../config/user.ts";
import { messageOf } from "../../util/errors.ts";
import { asObject } from "../../util/json.ts";
import { CONNECT_TIMEOUT, hostOf, portOf } from "./transport.ts";

const SOCKS_PORT = 1080;
const SYSTEM_TLS = new TlsSettings({});

/** Opens a connection to the server. The proxy is given the server's name, which only it may be able to resolve. */
export async function openTunnel(proxy: URL, server: URL, options: TlsOptions): Promise<Socket> {
  try {
    if (proxy.protocol.startsWith("socks")) return await throughSocks(proxy, server);
    const socket = await connectTo(proxy, options);
    // A proxy takes requests for a plain HTTP server as they are.
    return server.protocol === "http:" ? socket : await throughConnect(socket, proxy, server);
  } catch (error) {
    // The address is given without its password.
    const message = `the proxy ${proxy.protocol}//${proxy.host} failed: ${messageOf(error)}`;
    throw Object.assign(new Error(message, { cause: error }), { code: asObject(error).code });
  }
}

async function throughSocks(proxy: URL, server: URL): Promise<Socket> {
  const { SocksClient } = (await import("socks")).default;
  const { socket } = await SocksClient.createConnection({
    command: "connect",
    proxy: {
      type: proxy.protocol.startsWith("socks4") ? 4 : 5,
      host: hostOf(proxy),
      port: Number(proxy.port || SOCKS_PORT),
      userId: decodeURIComponent(proxy.username),
      password: decodeURIComponent(proxy.password),
    },
    destination: { host: hostOf(server), port: portOf(server) },
    timeout: CONNECT_TIMEOUT,
    set_tcp_nodelay: true,
  });
  return socket;
}

/** kubectl verifies an HTTPS proxy with the cluster's TLS settings. Failing that, the system's authorities are tried. */
async function connectTo(proxy: URL, options: TlsOptions): Promise<Socket> {
  const target = { host: hostOf(proxy), port: portOf(proxy) };
  if (proxy.protocol === "http:") return connected(connect(target), "connect");
  const named = { ...target, servername: isIP(target.host) ? "" : target.host };
  const secure = (settings: TlsOptions): Promise<Socket> =>
    connected(tls.connect({ ...named, ...settings }), "secureConnect");
  return secure(options).catch(async (error: unknown) => {
    if (!/CERT|VERIFY/.test(String(asObject(error).code))) throw error;
    return secure(await SYSTEM_TLS.options());
  });
}

function connected(socket: Socket, event: string): Promise<Socket> {
  return new Promise<Socket>((resolve, reject) => {
    const timer = setTimeout(() => socket.destroy(new Error("the connection timed out")), CONNECT_TIMEOUT).unref();
    socket.setNoDelay().on("error", reject);
    socket.once(event, () => {
      clearTimeout(timer);
      resolve(socket);
    });
  });
}

function throughConnect(socket: Socket, proxy: URL, server: URL): Promise<Socket> {
  const host = `${server.hostname}:${portOf(server)}`;
  const authorization = authorizationInUrl(proxy);
  const headers = { host, connection: "keep-alive", ...(authorization && { "proxy-authorization": authorization }) };
  const request = httpRequest({ createConnection: () => socket, method: "CONNECT", path: host, headers });
  const timer = setTimeout(() => request.destroy(new Error("the connection timed out")), CONNECT_TIMEOUT);
  return new Promise<Socket>((resolve, reject) => {
    request.on("error", reject).on("connect", ({ statusCode, statusMessage }) => {
      if (statusCode === 200) return resolve(socket);
      socket.destroy();
      reject(new Error(`it answered ${statusCode} ${statusMessage}`));
    });
    request.end();
  }).finally(() => clearTimeout(timer));
}
