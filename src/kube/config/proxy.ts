import { BlockList, isIP } from "node:net";
import { UserError } from "../../util/errors.ts";
import { hostOf, portOf } from "../http/transport.ts";

export function isLoopback(server: URL): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(server.hostname);
}

/** The proxy for a server: the kubeconfig's `proxy-url`, else the environment's. */
export function proxyFor(server: URL, proxyUrl: string, env: NodeJS.ProcessEnv): URL | undefined {
  const proxy = proxyUrl || proxyFromEnvironment(server, env);
  if (!proxy) return undefined;
  if (/^(https?|socks(4a?|5h?)?):\/\//i.test(proxy) && URL.canParse(proxy)) return new URL(proxy);
  // The value is not quoted, since it may hold a password.
  const source = proxyUrl ? "the kubeconfig's proxy-url" : server.protocol === "https:" ? "HTTPS_PROXY" : "HTTP_PROXY";
  throw new UserError(`${source} is not an http://, https:// or socks5:// address; mend it`);
}

/** The proxy that the environment names for a server, by the rules that kubectl follows. Empty for none. */
export function proxyFromEnvironment(server: URL, env: NodeJS.ProcessEnv): string {
  const read = (name: string): string => env[name] || env[name.toLowerCase()] || "";
  const proxy = read(server.protocol === "https:" ? "HTTPS_PROXY" : "HTTP_PROXY");
  if (!proxy || isLoopback(server)) return "";
  const exemptions = read("NO_PROXY").toLowerCase().split(",");
  if (exemptions.some((entry) => exempts(entry.trim(), server))) return "";
  return proxy.includes("://") ? proxy : `http://${proxy}`;
}

function exempts(entry: string, server: URL): boolean {
  const host = hostOf(server);
  if (entry === "*" || entry === host) return true;
  const [network = "", bits] = entry.split("/");
  if (bits !== undefined) return inSubnet(host, network, Number(bits));

  const [, domain = "", port] = /^\*?(.*?)(?::(\d+))?$/.exec(entry) ?? [];
  if (!domain || (port && Number(port) !== portOf(server))) return false;
  return server.hostname === domain || host.endsWith(domain.startsWith(".") ? domain : `.${domain}`);
}

function inSubnet(host: string, network: string, bits: number): boolean {
  const version = isIP(network);
  if (version === 0 || isIP(host) !== version || !(bits >= 0 && bits <= (version === 4 ? 32 : 128))) return false;
  const family = version === 4 ? "ipv4" : "ipv6";
  const subnet = new BlockList();
  subnet.addSubnet(network, Math.floor(bits), family);
  return subnet.check(host, family);
}
