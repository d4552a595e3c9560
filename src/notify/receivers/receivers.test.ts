import { expect, test } from "vitest";
import { CHATS } from "../../../test/e2e/notify/services.ts";
import { changesWith, problem } from "../../../test/unit/history.ts";
import { CHAT, configOf, MARKS, notification } from "../../../test/unit/notify.ts";
import { receiverFor } from "./by-type.ts";

async function requestFor(destination: object, ...batch: any[]) {
  const receiver = receiverFor(configOf(destination).destinations[0]!, "prod");
  let sent: any;
  const request = async ({ headers, body }: any) => {
    sent = { at: 0, headers, text: body, json: JSON.parse(body) };
    return { status: 200, headers: {}, body: "" };
  };
  await receiver.send(batch.slice(0, receiver.digestSize?.(batch)) as any, {
    now: 0,
    readSecret: async () => "x",
    request,
  });
  return sent;
}

const SERVICES = Object.entries(CHATS).flatMap((service) =>
  ["&", '"', "界", "\u0007", " @"].map((fill) => [...service, fill] as const),
);

test.each(SERVICES)("the longest message and digest keep to the limits of %s (%#)", async (type, service, fill) => {
  const long = fill.repeat(5000);
  const objects = Array(20).fill(problem(long, { message: long, images: [{ container: long, after: long }] }));
  const details = {
    commit: long,
    message: long,
    lastGood: long,
    problems: objects,
    changes: changesWith({ changed: objects }),
  };
  const worst = notification("a".repeat(253), details);
  for (const count of [1, 200]) {
    expect(service(await requestFor({ ...CHAT, type }, ...Array(count).fill(worst)), []).status).toBeLessThan(300);
  }
});

// The invisible break that every chat gets does not stand in for this: it leaves entities, and some tags, as they are.
test.each(["slack", "google-chat"])("%s gets its three markup characters as entities", async (type) => {
  const failure = notification("web", { problems: [problem("web", { message: "< b >&lt;!here&gt;" })] });
  for (const count of [1, 5]) {
    const { text } = await requestFor({ ...CHAT, type }, ...Array(count).fill(failure));
    expect(text).toContain("&lt; b &gt;&amp;lt;!here&amp;gt;");
    expect(text).not.toContain("< b >");
  }
});

test("a commit's mark has room for its cause, and long names keep their contexts apart", async () => {
  const cause = {
    reason: "OOMKilled",
    message: "container app ran out of memory",
    object: { kind: "Pod", name: "web-1" },
  };
  const problems = [problem("web", { message: "x".repeat(300), cause })];
  const [first, second] = await Promise.all(
    ["a", "b"].map(async (end) => (await requestFor(MARKS, notification("n".repeat(250) + end, { problems }))).json),
  );
  expect(first.description).toBe("Failed: Deployment shop/web: OOMKilled: container app ran out of memory");
  expect([first.context.length, first.context === second.context]).toEqual([255, false]);
});

test.each(["Pending", "InProgress", "Unobservable", "Blocked", "TimedOut", "Superseded", "succeeded", "constructor"])(
  "%s is not green",
  async (reason) => {
    const { json } = await requestFor(MARKS, notification("web", { reason }));
    expect(["pending", "failure", "error"]).toContain(json.state);
  },
);
