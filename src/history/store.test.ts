import fc from "fast-check";
import { expect, test } from "vitest";
import { historyCrd } from "../../test/support/crds.ts";
import { reference } from "../../test/unit/fixtures.ts";
import { changesWith, historyOf, minute, observations, OWNER, problem } from "../../test/unit/history.ts";
import { fullOutbox } from "../../test/unit/notify.ts";
import { rolloutEntry } from "./document.ts";
import { fold } from "./fold.ts";
import { statsOf } from "./stats.ts";
import { historyFor, objectFor } from "./store.ts";

const asStored = (value: unknown) => JSON.parse(JSON.stringify(value));

/** It has every field of the format. */
const FULL = (() => {
  const cause = { reason: "OOMKilled", message: "out of memory", object: { kind: "Pod", name: "web-1" } };
  const objects = [{ ...reference("web"), images: [{ container: "app", before: "app:1", after: "app:2" }] }];
  const lists = { changed: objects, added: objects, pruned: objects, omitted: { changed: 1, added: 2, pruned: 3 } };
  const changes = changesWith({ ...lists, unknown: ["changed"], comparedWith: "a" });
  const details = { problems: [problem("web", { cause })], omittedProblems: 4, changes, unwatchedUntil: minute(1) };
  const flaps = Array.from({ length: 30 }, (_, n) => (n % 2 ? "b Blocked" : "b InProgress"));
  const history = historyOf("a Succeeded", ["b Failed", details], ...flaps);
  return asStored(objectFor(OWNER, undefined, { ...history, notifications: fullOutbox(history.rollouts[0]!) }));
})();

test("the CRD declares each field that is written, with its type, and no other", () => {
  const inValue = (value: any, path: string): string[] =>
    Array.isArray(value)
      ? value.flatMap((item) => inValue(item, `${path}[]`))
      : typeof value === "object"
        ? Object.entries(value).flatMap(([key, field]) => inValue(field, `${path}.${key}`))
        : [`${path}: ${typeof value === "number" ? "integer" : typeof value}`];
  const inSchema = ({ type, items, properties }: any, path: string): string[] =>
    items
      ? inSchema(items, `${path}[]`)
      : properties
        ? Object.entries(properties).flatMap(([key, field]) => inSchema(field, `${path}.${key}`))
        : [`${path}: ${type}`];
  const { apiVersion, kind, metadata, ...body } = FULL;
  expect(new Set(inValue(body, ""))).toEqual(
    new Set(inSchema(historyCrd().spec.versions[0].schema.openAPIV3Schema, "")),
  );
});

test("a record is written back as it was read, with fields from a later version at every level", () => {
  const later = JSON.parse(JSON.stringify(FULL), (key, value) =>
    typeof value === "object" && !Array.isArray(value) ? { ...value, later: [key] } : value,
  );
  expect(asStored(objectFor(OWNER, later, historyFor(OWNER, later)))).toEqual(later);
});

test("the record of an earlier sync of that name is not continued, and an orphan is adopted", () => {
  const successor = { ...OWNER, uid: "another" };
  expect(historyFor(successor, FULL).rollouts).toEqual([]);

  const backup = { apiVersion: "example.com/v1", kind: "Backup", name: "nightly", uid: "b" };
  const orphan = { ...FULL, metadata: { ...FULL.metadata, ownerReferences: [backup] } };
  const adopted = historyFor(successor, orphan);
  expect(adopted).toMatchObject({ rollouts: { length: 2 }, observedResourceVersion: "" });
  expect(objectFor(successor, orphan, adopted).metadata).toMatchObject({
    ownerReferences: [backup, { uid: "another" }],
  });
});

test("whatever is put in any field, the record is read, shown and added to", () => {
  const [next] = observations([["z Failed", { resourceVersion: "9".repeat(30) }]]);
  let fields = 0;
  JSON.stringify(FULL, (_, value) => (fields++, value));
  fc.assert(
    fc.property(fc.dictionary(fc.integer({ min: 1, max: fields }).map(String), fc.jsonValue()), (edits) => {
      let field = 0;
      const edited = JSON.parse(JSON.stringify(FULL), (key, value) => (key && ++field in edits ? edits[field] : value));
      const history = historyFor(OWNER, edited);
      history.rollouts.forEach(rolloutEntry);
      statsOf(OWNER, history.rollouts, 0, Date.parse(minute(99)));
      expect(objectFor(OWNER, edited, fold(history, next))).toHaveProperty("rollouts.0.commit", "z");
    }),
    { numRuns: 500 },
  );
});
