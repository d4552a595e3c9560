// What each service documents about the requests that it takes. None of this shares code with the product.
import assert from "node:assert/strict";
import { HTTP, CloudEvent } from "cloudevents";
import { Webhook } from "standardwebhooks";
import type { Received, Service } from "./receiver.ts";

export function withinRate({ at }: Received, earlier: readonly Received[], requests: number, per: number) {
  // A millisecond of slack, since the sender's clock has no finer steps.
  const recent = earlier.filter((each) => at - each.at < per - 1);
  assert(recent.length < requests, `more than ${requests} requests in ${per} ms`);
}

/** Every object in a JSON value, at any depth. */
export function objectsIn(value: any): any[] {
  if (typeof value !== "object" || value === null) return [];
  return [...(Array.isArray(value) ? [] : [value]), ...Object.values(value).flatMap(objectsIn)];
}

export const slack: Service = (request, earlier) => {
  const { json, headers } = request;
  withinRate(request, earlier, 1, 1000);
  assert.match(headers["content-type"]!, /^application\/json/);
  assert(json.text && json.text.length <= 4000, "no_text");
  assert(json.blocks.length <= 50, "invalid_blocks: more than 50");
  for (const { type, text } of objectsIn(json.blocks)) {
    if (type === "plain_text" || type === "mrkdwn")
      assert(text.length >= 1 && text.length <= 3000, "invalid_blocks: length");
  }
  return { status: 200, body: "ok" };
};

export const teams: Service = (request, earlier) => {
  const { json, text } = request;
  withinRate(request, earlier, 4, 1000);
  assert(Buffer.byteLength(text) <= 28_000, "over 28 KB");
  assert.equal(json.type, "message");
  assert.equal(json.attachments[0].contentType, "application/vnd.microsoft.card.adaptive");
  assert.equal(json.attachments[0].content.type, "AdaptiveCard");
  return { status: 202, body: "" };
};

export const googleChat: Service = (request, earlier) => {
  const { json, text } = request;
  withinRate(request, earlier, 1, 1000);
  assert(Buffer.byteLength(text) <= 32_000, "over 32,000 bytes");
  assert(json.cardsV2[0].card.sections.flatMap(({ widgets }) => widgets).length <= 100, "over 100 widgets");
  return { status: 200 };
};

export const CHATS = { slack, teams, "google-chat": googleChat };

/** A consumer with the two reference libraries. It knows the key that `keyOf` gives at the time. */
export const webhook =
  (keyOf: () => string): Service =>
  ({ text, headers, json }) => {
    try {
      new Webhook(keyOf()).verify(text, headers as Record<string, string>);
    } catch {
      return { status: 401 };
    }
    assert.match(headers["content-type"]!, /^application\/cloudevents\+json/);
    const event = HTTP.toEvent({ headers, body: text }) as CloudEvent;
    assert(new CloudEvent(event, true).validate());
    assert.deepEqual([event.id, event.specversion, event.data], [headers["webhook-id"], "1.0", json.data]);
    assert(Buffer.byteLength(text) < 64 * 1024, "over 64 KiB");
    return { status: 204, body: "" };
  };

/** Its commit status API. `marks` has the last state of each commit. */
export function gitLab(token: string, project: string, marks: Map<string, string>): Service {
  return ({ method, path, headers, json }) => {
    if (headers["private-token"] !== token) return { status: 401, body: { message: "401 Unauthorized" } };
    if (path === "/api/v4/user") return { status: 200 };
    const [, id = "", commit = ""] = /^\/api\/v4\/projects\/([^/]+)\/statuses\/(\w+)$/.exec(path) ?? [];
    if (method !== "POST" || decodeURIComponent(id) !== project)
      return { status: 404, body: { message: "404 Not Found" } };
    assert(["pending", "running", "success", "failed", "canceled", "skipped"].includes(json.state), "state");
    assert(json.description.length <= 255 && json.name.length <= 255, "over 255 characters");
    if (json.state === "pending" && marks.get(commit) === "pending") {
      return { status: 400, body: { message: "Cannot transition status via :enqueue from :pending" } };
    }
    marks.set(commit, json.state);
    return { status: 201 };
  };
}
