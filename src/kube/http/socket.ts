import { isIP, type Socket } from "node:net";
import tls from "node:tls";
import type { TlsOptions } from "../config/credentials.ts";
import { hostOf, portOf } from "./transport.ts";

/** Connects through a proxy. The code for that is loaded only now. */
export async function tunnelTo(server: URL, proxy: URL, options: TlsOptions): Promise<Socket> {
  return (await import("./tunnel.ts")).openTunnel(proxy, server, options);
}

/** Starts a TLS handshake with the server, over the tunnel if there is one. */
export function startTls(server: URL, options: TlsOptions, ALPNProtocols: string[], tunnel?: Socket): tls.TLSSocket {
  const host = hostOf(server);
  const servername = isIP(host) ? "" : host;
  return tls.connect({ host, port: portOf(server), servername, ...options, ALPNProtocols, socket: tunnel });
}
