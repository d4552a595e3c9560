// GitHub's API, as far as its OpenAPI description and its documented limits go.
import assert from "node:assert/strict";
import { createVerify, type KeyObject } from "node:crypto";
import { createRequire } from "node:module";
import Ajv from "ajv";
import type { Received, Service } from "./receiver.ts";
import { withinRate } from "./services.ts";

const description = createRequire(import.meta.url)("@octokit/openapi/generated/api.github.com.json");
const ajv = new Ajv({ strict: false, validateFormats: false });

/** Throws unless the description has this operation and allows this body. Gives the operation's id. */
export function operationOf({ method, path, json }: Pick<Received, "method" | "path" | "json">): string {
  const fits = (template: string) => new RegExp(`^${template.replace(/\{\w+\}/g, "[^/]+")}$`).test(path);
  const [operation] = Object.entries<any>(description.paths).flatMap(([template, item]) =>
    fits(template) ? (item[method.toLowerCase()] ?? []) : [],
  );
  assert(operation, "GitHub has no such operation");
  const schema = operation.requestBody?.content["application/json"].schema;
  assert(schema || !json, "it takes no body");
  if (schema) {
    // The description allows unknown fields, which would let a misspelt one pass.
    const permissions = { ...description.components.schemas["app-permissions"], additionalProperties: false };
    const components = { schemas: { "app-permissions": permissions } };
    assert(ajv.validate({ ...schema, additionalProperties: false, components }, json), ajv.errorsText());
  }
  return operation.operationId;
}

/** `tokens` are those that it takes. An App with this key gets more. */
export function gitHub(tokens: Set<string>, appKey?: KeyObject): Service {
  let issued = 0;
  return (request, earlier) => {
    const { headers, json } = request;
    const operation = operationOf(request);
    assert(headers["user-agent"], "a User-Agent is required");
    const token = headers.authorization?.replace("Bearer ", "") ?? "";
    if (operation.startsWith("apps/")) {
      const [header, claims = "", signature = ""] = token.split(".");
      assert(
        createVerify("RSA-SHA256").update(`${header}.${claims}`).verify(appKey!, signature, "base64url"),
        "bad JWT",
      );
      const [{ iss, iat, exp }, now] = [JSON.parse(Buffer.from(claims, "base64url").toString()), Date.now() / 1000];
      assert(iss === 1234 && iat <= now && exp > now && exp <= now + 600, "bad claims");
      if (operation !== "apps/create-installation-access-token") return { status: 200, body: { id: 77 } };
      assert.equal(request.path, "/app/installations/77/access_tokens");
      tokens.add(`ghs_installation${++issued}`);
      return { status: 201, body: { token: `ghs_installation${issued}` } };
    }
    if (!tokens.has(token)) return { status: 401, body: { message: "Bad credentials" } };
    if (operation !== "repos/create-commit-status") return { status: 200 };
    const statuses = earlier.filter(({ path }) => path.includes("/statuses/"));
    withinRate(request, statuses, 1, 1000);
    assert(json.description.length <= 140 && json.context.length <= 255, "too long");
    assert.doesNotMatch(json.description, /[\u{10000}-\u{10ffff}]/u);
    return { status: 201 };
  };
}
