import fc from "fast-check";
import { expect, test } from "vitest";
import { hrefOf, parseRoute } from "./route.ts";

const text = fc.oneof(fc.string({ minLength: 1, unit: "grapheme" }), fc.constantFrom("%2F", "a/b>c", "#/?&=+ "));

test("any view comes back from its URL as it was", () => {
  const shared = { search: text, problems: fc.boolean(), context: text };
  const keys = fc.array(text);
  const routes = fc.oneof(
    fc.record({ screen: fc.constant("fleet"), ...shared, verdict: text, repository: text, commit: text }),
    fc.record({
      ...{ screen: fc.constantFrom("sync", "history"), ...shared, kind: text, namespace: text, name: text },
      ...{ object: text, log: fc.boolean(), open: keys, closed: keys, all: keys, rollout: text },
    }),
  );
  fc.assert(
    fc.property(routes, (route: any) => {
      expect(parseRoute(new URL(hrefOf(route), "http://127.0.0.1/").hash)).toEqual(route);
    }),
  );
});

test.for(["", "#", "#/other", "#%", "#/?%"])("%j is the fleet", (hash) => {
  expect(parseRoute(hash)).toEqual({ screen: "fleet", problems: false });
});
