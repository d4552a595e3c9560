// The `oidc` auth provider. client-node's sends no client secret, ignores the issuer's CA and saves no tokens.
import type { Clock } from "../../../util/clock.ts";
import { messageOf } from "../../../util/errors.ts";
import { asNumber, asObject, asString, type JsonObject } from "../../../util/json.ts";
import { parseObject, readText } from "../../http/body.ts";
import { Http1Transport } from "../../http/http1.ts";
import type { Context } from "../kubeconfig.ts";
import { proxyFor } from "../proxy.ts";
import { TlsSettings } from "../tls.ts";
import { basicAuthorization } from "../user.ts";
import type { Answer } from "./exec-credential.ts";
import { SavedTokens } from "./saved-tokens.ts";

/** An ID token is renewed this long before it expires. */
const MARGIN = 10_000;
const TIMEOUT = 30_000;

/** The ID token in the kubeconfig, or a new one if that has expired. */
export async function oidcToken(context: Context, clock: Clock): Promise<Answer> {
  const saved = new SavedTokens(context);
  const config = saved.read();
  const current = answerWith(asString(config["id-token"]));
  if (current.expiry > clock.now()) return current;
  if (!config["refresh-token"])
    throw new Error("the oidc id-token has expired, and there is no refresh-token; log in again");

  const tokens = await refresh(config).catch((error: unknown) => {
    throw new Error(`cannot refresh the oidc id-token: ${messageOf(error)}`, { cause: error });
  });
  saved.write(tokens);
  return answerWith(tokens["id-token"]);
}

function answerWith(token: string): Answer {
  const claims = parseObject(Buffer.from(token.split(".")[1] ?? "", "base64url").toString());
  return { token, expiry: (asNumber(claims?.exp) ?? 0) * 1000 - MARGIN };
}

async function refresh(config: JsonObject): Promise<Record<"id-token" | "refresh-token", string>> {
  const issuer = asString(config["idp-issuer-url"]).replace(/\/$/, "");
  const discovery = await ask(config, `${issuer}/.well-known/openid-configuration`);
  const endpoint = asString(discovery.token_endpoint);
  if (!endpoint) throw new Error(`${issuer} names no token_endpoint; check idp-issuer-url`);

  const [id, secret] = [asString(config["client-id"]), asString(config["client-secret"])];
  const grant = { grant_type: "refresh_token", refresh_token: asString(config["refresh-token"]) };
  // An issuer takes the client's secret in a header or in the form. As in kubectl, both are tried.
  let reply = await ask(
    config,
    endpoint,
    grant,
    basicAuthorization(encodeURIComponent(id), encodeURIComponent(secret)),
  );
  if (!reply.id_token)
    reply = await ask(config, endpoint, { ...grant, client_id: id, ...(secret && { client_secret: secret }) });
  if (!reply.id_token)
    throw new Error(`${issuer} answered ${asString(reply.error) || "with no id_token"}; log in again`);
  return {
    "id-token": asString(reply.id_token),
    "refresh-token": asString(reply.refresh_token) || grant.refresh_token,
  };
}

/** A GET, or a POST of the form. A reply that is not JSON is empty. */
async function ask(
  config: JsonObject,
  address: string,
  form?: Record<string, string>,
  authorization?: string,
): Promise<JsonObject> {
  if (!/^https?:/.test(address) || !URL.canParse(address)) throw new Error(`${address} is not an HTTP address`);
  const url = new URL(address);
  const tls = await new TlsSettings({
    "certificate-authority": config["idp-certificate-authority"],
    "certificate-authority-data": config["idp-certificate-authority-data"],
  }).options();
  const transport = new Http1Transport(url, proxyFor(url, "", process.env));
  try {
    const reply = await transport.send({
      method: form ? "POST" : "GET",
      path: url.pathname + url.search,
      headers: {
        accept: "application/json",
        ...(form && { "content-type": "application/x-www-form-urlencoded" }),
        ...(authorization && { authorization }),
      },
      body: form && String(new URLSearchParams(form)),
      credentials: { headers: {}, tls },
      streaming: false,
      signal: AbortSignal.timeout(TIMEOUT),
    });
    return asObject(parseObject(await readText(reply)));
  } finally {
    transport.close();
  }
}
