// The only code that reaches a receiver. It follows no redirect.
import type { IncomingHttpHeaders } from "node:http";
import { proxyFor } from "../../kube/config/proxy.ts";
import { TlsSettings } from "../../kube/config/tls.ts";
import { authorizationInUrl } from "../../kube/config/user.ts";
import { readTextLines } from "../../kube/http/body.ts";
import { Http1Transport } from "../../kube/http/http1.ts";
import { getOrCreate } from "../../util/collections.ts";
import type { SecretFile } from "../destination.ts";
import { readSecret } from "../secrets.ts";

export interface HttpRequest {
  readonly method: "GET" | "POST";
  readonly url: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly body?: string;
}

export interface HttpReply {
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  readonly body: string;
}

/** All the I/O of a delivery. */
export interface Network {
  readSecret(file: SecretFile): Promise<string>;
  request(request: HttpRequest, caFile: SecretFile | undefined, signal: AbortSignal): Promise<HttpReply>;
}

const LONGEST_REPLY = 64 * 1024;

export class HttpNetwork implements Network {
  readonly readSecret = readSecret;
  /** By the path of the CA file. Each reads its file again for every request. */
  readonly #tls = new Map<string | undefined, TlsSettings>();

  async request(request: HttpRequest, caFile: SecretFile | undefined, signal: AbortSignal): Promise<HttpReply> {
    const url = new URL(request.url);
    const settings = getOrCreate(
      this.#tls,
      caFile?.path,
      () => new TlsSettings({ "certificate-authority": caFile?.path }),
    );
    const tls = url.protocol === "https:" ? await settings.options() : {};
    const login = authorizationInUrl(url);
    // Each request gets a new connection. If a reused one broke, we could not tell whether the request had arrived.
    const transport = new Http1Transport(url, proxyFor(url, "", process.env));
    try {
      signal.throwIfAborted();
      const reply = await transport.send({
        ...{ method: request.method, path: url.pathname + url.search, body: request.body, streaming: false, signal },
        headers: { "user-agent": "config-sync-stabilizer", ...(login && { authorization: login }), ...request.headers },
        credentials: { headers: {}, tls },
      });
      // The status is the answer, so a body that is cut short is no reason to send again.
      const lines = await readTextLines(reply, LONGEST_REPLY).catch(() => []);
      return { status: reply.status, headers: reply.headers, body: lines.join("\n") };
    } finally {
      transport.close();
    }
  }
}
