import { isIP } from "node:net";
import { checkServerIdentity, createSecureContext, type SecureContext } from "node:tls";
import { messageOf } from "../../util/errors.ts";
import { asString, type JsonObject } from "../../util/json.ts";
import type { TlsOptions } from "./credentials.ts";
import { dataOrFile } from "./user.ts";

export interface KeyPair {
  readonly cert?: string;
  readonly key?: string;
}

/** Makes the TLS options for one cluster entry. Its certificates are parsed again only when they have changed. */
export class TlsSettings {
  readonly #cluster: JsonObject;
  #last: { readonly source: string; readonly secureContext: SecureContext } | undefined;

  constructor(cluster: JsonObject) {
    this.#cluster = cluster;
  }

  async options({ cert, key }: KeyPair = {}): Promise<TlsOptions> {
    const rejectUnauthorized = this.#cluster["insecure-skip-tls-verify"] !== true;
    const ca = rejectUnauthorized ? dataOrFile(this.#cluster, "certificate-authority") : "";
    const source = [ca, cert, key].join();
    if (this.#last?.source !== source) {
      if (ca && !ca.includes("CERTIFICATE-----")) throw new Error("the certificate authority is not in PEM format");
      const trusted = ca || (rejectUnauthorized ? (await import("./system-roots.ts")).systemRoots() : []);
      this.#last = { source, secureContext: secureContextOf(trusted, { cert, key }) };
    }
    const { secureContext } = this.#last;
    return { secureContext, cert, rejectUnauthorized, ...nameToVerify(asString(this.#cluster["tls-server-name"])) };
  }
}

function secureContextOf(ca: string | string[], { cert, key }: KeyPair): SecureContext {
  if (cert && !key) throw new Error("the client certificate has no key; set client-key or client-key-data");
  try {
    // Go trusts each certificate that it is given. OpenSSL, by default, trusts only those that sign themselves.
    return createSecureContext({ ca, cert, key: cert && key, allowPartialTrustChain: true });
  } catch (error) {
    throw new Error(`the client certificate and key cannot be used: ${messageOf(error)}`, { cause: error });
  }
}

/** An address is verified like a name, but may not be sent in the handshake (RFC 6066). */
function nameToVerify(serverName: string): TlsOptions {
  const name = serverName.replace(/^\[(.*)\]$/, "$1");
  if (!name) return {};
  if (!isIP(name)) return { servername: name };
  return { servername: "", checkServerIdentity: (_, certificate) => checkServerIdentity(name, certificate) };
}
