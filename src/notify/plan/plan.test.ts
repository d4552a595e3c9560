import fc from "fast-check";
import { expect, test } from "vitest";
import { problem } from "../../../test/unit/history.ts";
import { AUDIT, CHAT, configOf, fullOutbox, MARKS, PlannedRecord } from "../../../test/unit/notify.ts";
import { parseOutbox } from "../outbox.ts";
import { receiverFor } from "../receivers/by-type.ts";

const split = (text: string) => text.split(", ").filter(Boolean);
const sent = (destination: object, events: string) =>
  new PlannedRecord(destination)
    .play(...split(events).map((event) => Number(event) || event))
    .outline()
    .join(", ");

test.each([
  ["a Pending, a InProgress, a Succeeded", "a Pending, a Succeeded"],
  ["a Succeeded, a InProgress, a Succeeded, a Unobservable, a Pending", "a Succeeded"],
  ["a Succeeded, a InProgress, a Failed web, a InProgress, a Succeeded", "a Succeeded, a Failed, a Succeeded"],
  ["a InProgress, a TimedOut, a Failed web", "a InProgress, a TimedOut, a Failed"],
  ["a InProgress, b InProgress, a Pending", "a InProgress, a Superseded, b InProgress, b Superseded, a Pending"],
  ["a Failed web, a InProgress, b Succeeded", "a Failed, b Succeeded"],
  ["a InProgress, - Blocked, a InProgress, a Succeeded, - Blocked, a Succeeded", "a InProgress, a Succeeded"],
  ["a InProgress, - Blocked, b Succeeded", "a InProgress, a Superseded, b Succeeded"],
])("after %s, a git host gets %s", (events, marks) => expect(sent(MARKS, events)).toBe(marks));

test.each([
  ["a Succeeded, b InProgress, b Succeeded", ""],
  ["a Failed web, b InProgress, b Failed web, c Succeeded", "a Failed, c Recovered"],
  ["a TimedOut web, a Failed web", "a TimedOut"],
  ["a Failed web, b Failed web db, c Failed db", "a Failed, b Failed"],
  ["a Failed web, b Failed db, c Failed web", "a Failed, b Failed, c Failed"],
  ["a Failed web, b Blocked, 60, c Failed web", "a Failed, b Blocked"],
  ["a Blocked, 58, a InProgress, 600, a Succeeded", ""],
  ["a Blocked, 60, a Succeeded", "a Blocked, a Recovered"],
  ["a Succeeded, - Blocked, 30, b Succeeded, 600", ""],
  ["a Blocked, b Blocked, 600, c Succeeded", "a Blocked, c Recovered"],
  ["a Failed web, - Blocked, 10, a Failed web, 600", "a Failed"],
])("after %s, a chat hears %j", (events, messages) => expect(sent(CHAT, events)).toBe(messages));

test("`reasons` chooses what a chat hears, and a failure that it has heard of always gets its recovery", () => {
  const events = "a InProgress, a Succeeded, a InProgress, a Succeeded, b TimedOut web, b Failed web, c Succeeded";
  expect(sent({ ...CHAT, reasons: ["Succeeded"] }, events)).toBe("a Succeeded, c Succeeded");
  expect(sent({ ...CHAT, reasons: ["Failed"] }, events)).toBe("b Failed, c Recovered");
});

test("a flapping commit stays red, and its recovery must last twice as long each time", () => {
  const record = new PlannedRecord(MARKS).play(
    "a Failed web",
    ...Array(20).fill(["a Succeeded", "a Failed web"]).flat(),
  );
  expect(
    record
      .outline()
      .map((mark) => mark[2])
      .join(""),
  ).toBe("FSFSF");
  const last = (...events: (string | number)[]) =>
    record
      .play(...events)
      .outline()
      .at(-1);
  expect([last("a Succeeded", 14), last(1), last("a Failed web")]).toEqual(["a Failed", "a Succeeded", "a Failed"]);
  expect([last("a Succeeded", 59), last(1)]).toEqual(["a Failed", "a Succeeded"]);
  expect(last(3601, "a Failed web", "a Succeeded")).toBe("a Succeeded");
});

test("what was so at the first install is no news, and what follows it is", () => {
  const after = (destination: object, ...events: string[]) =>
    new PlannedRecord(destination).play(["a Failed web", { preexisting: true }], ...events).outline();
  for (const destination of [MARKS, CHAT, AUDIT]) expect(after(destination)).toEqual([]);
  expect(after(MARKS, "a InProgress")).toEqual([]);
  expect(after(CHAT, "b Failed web", "c Succeeded")).toEqual(["c Recovered"]);
  const restarted = new PlannedRecord(AUDIT).play("- Pending", ["a Failed web", { preexisting: true }]);
  expect(restarted.outline()).toEqual(["a Failed"]);
});

test("when the source changes, a pending commit is closed in its own repository, and the new one waits for an ending", () => {
  const moved = { repository: "https://git.example/acme/bank", generation: 2 };
  const { outbox } = new PlannedRecord(MARKS).play("a InProgress", ["a Pending", moved], ["b Succeeded", moved]);
  const marks = outbox.notices.map(({ reason, repository }) => `${reason} ${repository?.slice(-8)}`);
  expect(marks).toEqual(["InProgress shop.git", "Superseded shop.git", "Succeeded bank.git"]);
});

test("a commit that ended while the destination did not serve its sync is closed with that ending", () => {
  const record = new PlannedRecord(MARKS).play("a Succeeded", "b InProgress");
  const { destinations } = record;
  record.destinations = configOf({ ...MARKS, syncs: { selector: "tier=prod" } }).destinations;
  record.play("b Failed web", "b Succeeded", "b InProgress").destinations = destinations;
  expect(record.play("a InProgress", "c Succeeded").outline().join(", ")).toBe(
    "a Succeeded, b InProgress, b Succeeded, a InProgress, a Superseded, c Succeeded",
  );
});

test("a record with nothing to add is the same object, and one that serves no destination gains nothing", () => {
  const record = new PlannedRecord(MARKS, CHAT, AUDIT).play("a Failed web");
  const { history } = record;
  expect(record.play("a Failed web", 600).history).toBe(history);
  const unserved = new PlannedRecord({ ...AUDIT, syncs: { selector: "tier=prod" } }).play("- Pending", "a Failed web");
  expect(unserved.history.notifications).toBeUndefined();
});

test("whatever is put in any field of an outbox, it is added to, and its notices can be sent", async () => {
  const record = new PlannedRecord(MARKS, CHAT, AUDIT).play(["a Failed", { problems: [problem("web")] }]);
  const [{ history }, full] = [record, JSON.stringify(fullOutbox(record.history.rollouts[0]!))];
  const receivers = configOf(MARKS, CHAT, AUDIT).destinations.map((each) => receiverFor(each, "prod"));
  const attempt = {
    now: 0,
    readSecret: async () => "whsec_AAAA",
    request: async () => ({ status: 200, headers: {}, body: "" }),
  };
  let fields = 0;
  JSON.parse(full, (_, value) => (fields++, value));
  const edits = fc.dictionary(fc.integer({ min: 1, max: fields }).map(String), fc.jsonValue());
  const property = fc.asyncProperty(edits, async (edit) => {
    let field = 0;
    const notifications = JSON.parse(full, (key, value) => (key && ++field in edit ? edit[field] : value));
    for (const notice of parseOutbox(notifications).notices) {
      const each: any = { sync: { kind: "RepoSync", namespace: "a", name: "b" }, notice, delivery: {} };
      for (const receiver of receivers)
        await receiver.send([each, each], attempt).then(() => receiver.send([each], attempt));
    }
    record.history = { ...history, notifications };
    expect(record.play("b Succeeded", 1).outline()).toContain("b Succeeded");
  });
  await fc.assert(property, { numRuns: 300 });
});

test("fields from a later version are kept at every level", () => {
  const record = new PlannedRecord(CHAT).play("a Failed web");
  const later = (value: object) =>
    JSON.parse(JSON.stringify(value), (key, each) => (each?.constructor === Object ? { ...each, later: [key] } : each));
  const notifications = later(fullOutbox(record.history.rollouts[0]!));
  record.history = { ...record.history, notifications };
  expect(record.play("b Succeeded").history.notifications).toMatchObject({
    later: [""],
    notices: [notifications.notices[0], {}],
    destinations: [{ later: ["0"], told: { later: ["told"] } }],
  });
});

test("a record that is made again gives each change the same id, and no two changes share one", () => {
  const [first, again] = [1, 2].map(() => {
    const record = new PlannedRecord(AUDIT).play("a Failed web", "a Succeeded", "a Failed web");
    return record.outbox.notices.map(({ id }) => id);
  });
  expect(again).toEqual(first);
  expect(new Set(first).size).toBe(3);
});
