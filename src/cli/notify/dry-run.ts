import { generateKeyPairSync } from "node:crypto";
import { SECRET_HEADERS } from "../../notify/delivery/attempt.ts";
import type { HttpReply, HttpRequest, Network } from "../../notify/delivery/network.ts";
import type { SecretFile } from "../../notify/destination.ts";

/** Writes requests down in place of sending them. It reads no secret, so it works where there are none. */
export class DryRun implements Network {
  readonly lines: string[] = [];

  async readSecret({ holds, name }: SecretFile): Promise<string> {
    if (holds === "url") return `(the address in ${name})`;
    if (holds !== "privateKey") return "whsec_AAAA";
    const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
    return privateKey.export({ type: "pkcs8", format: "pem" }).toString();
  }

  async request({ method, url, headers, body }: HttpRequest): Promise<HttpReply> {
    const shown = Object.entries(headers).map(
      ([name, value]) => `${name}: ${SECRET_HEADERS.includes(name) ? "***" : value}`,
    );
    const json = body === undefined ? [] : ["", ...JSON.stringify(JSON.parse(body), undefined, 2).split("\n")];
    this.lines.push(`${method} ${url}`, ...shown, ...json, "");
    // A GitHub App goes on to its next request with these.
    return { status: method === "GET" ? 200 : 201, headers: {}, body: '{"id":0,"token":"none"}' };
  }
}
