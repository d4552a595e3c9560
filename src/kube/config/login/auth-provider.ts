import type { RequestOptions } from "node:https";
import { KubeConfig } from "@kubernetes/client-node/dist/config.js";
import type { Clock } from "../../../util/clock.ts";
import { messageOf } from "../../../util/errors.ts";
import { asObject, asString, type JsonObject } from "../../../util/json.ts";
import type { Answer } from "./exec-credential.ts";

/** client-node does not say when a token expires, so it is asked again this often. */
const LIFETIME = 60_000;

/** The token of an auth provider that kubectl has dropped and client-node still has, such as `gcp` or `azure`. */
export async function providerToken(authProvider: JsonObject, clock: Clock): Promise<Answer> {
  const provider = `the auth provider ${asString(authProvider.name)}`;
  const config = new KubeConfig();
  config.loadFromClusterAndUser({ name: "cluster", server: "", skipTLSVerify: false }, { name: "user", authProvider });
  const options: RequestOptions = { headers: {} };
  await config.applyToHTTPSOptions(options).catch((error: unknown) => {
    // The parser's message would quote the provider's output, which may hold a token.
    const unusable = error instanceof SyntaxError || error instanceof TypeError;
    throw new Error(`${provider} ${unusable ? "gave no usable credential" : `failed: ${messageOf(error)}`}`);
  });
  const token = asString(asObject(options.headers).Authorization)
    .replace(/^Bearer /, "")
    .trim();
  const { cert, key } = options as Pick<Answer, "cert" | "key">;
  if (!token && !cert) throw new Error(`${provider} is unknown, or gave no token; use an exec plugin`);
  return { token, cert, key, expiry: clock.now() + LIFETIME };
}
