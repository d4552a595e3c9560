// What the user entry of a kubeconfig says by itself, with no plugin.
import { readFileSync } from "node:fs";
import { decodeText } from "../../util/decode.ts";
import { asArray, asObject, asString, type JsonObject } from "../../util/json.ts";

/** The value of the Authorization header, or empty. A token file comes before a token, unless it cannot be read. */
export function authorizationOf(user: JsonObject): string {
  const token = (tokenFromFile(user) || asString(user.token)).trim();
  if (token) return `Bearer ${token}`;
  return user.username ? basicAuthorization(asString(user.username), asString(user.password)) : "";
}

export function basicAuthorization(username: string, password: string): string {
  return `Basic ${Buffer.from(`${username}:${password}`).toString("base64")}`;
}

/** The Authorization header for the user name and password in a URL, or empty. */
export function authorizationInUrl({ username, password }: URL): string {
  return username || password ? basicAuthorization(decodeURIComponent(username), decodeURIComponent(password)) : "";
}

function tokenFromFile({ token, tokenFile }: JsonObject): string {
  const path = asString(tokenFile);
  try {
    return path && decodeText(readFileSync(path), `the token file ${path}`).trim();
  } catch (error) {
    if (token) return "";
    throw error;
  }
}

export function impersonationHeaders(user: JsonObject): Record<string, string[]> {
  const headers: Record<string, string[]> = {};
  const add = (name: string, values: readonly unknown[]): void => {
    // Node sends each character as one byte, and the server reads UTF-8.
    for (const value of values) (headers[name] ??= []).push(Buffer.from(String(value)).toString("latin1"));
  };
  if (user.as) add("impersonate-user", [user.as]);
  if (user["as-uid"]) add("impersonate-uid", [user["as-uid"]]);
  add("impersonate-group", asArray(user["as-groups"]));
  for (const [key, values] of Object.entries(asObject(user["as-user-extra"]))) {
    add(`impersonate-extra-${escapeForHeaderName(key).toLowerCase()}`, asArray(values));
  }
  if (!user.as && Object.keys(headers).length > 0) {
    throw new Error("as-uid, as-groups and as-user-extra need a user to impersonate; set as in the kubeconfig");
  }
  return headers;
}

function escapeForHeaderName(key: string): string {
  return encodeURIComponent(key).replaceAll("(", "%28").replaceAll(")", "%29");
}

/** The content of a field that a kubeconfig may give in base64, as `<field>-data`, or as the path of a file. */
export function dataOrFile(entry: JsonObject, field: string): string | undefined {
  const data = asString(entry[`${field}-data`]);
  if (data) return Buffer.from(data, "base64").toString();
  return entry[field] ? readFileSync(asString(entry[field]), "utf8") : undefined;
}
