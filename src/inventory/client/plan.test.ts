import fc from "fast-check";
import { expect, test } from "vitest";
import { SOURCE_COMMIT, STATUS_MODE } from "../../configsync/names.ts";
import { isObject } from "../../util/json.ts";
import { nextWrite, targetOf, type Write } from "./plan.ts";
import { checkUpdate } from "./update-request.ts";

/** RFC 7386. */
function mergePatch(base: any, patch: any): any {
  if (!isObject(patch)) return patch;
  const result = { ...base };
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) delete result[key];
    else if (value !== undefined) result[key] = mergePatch(result[key], value);
  }
  return result;
}

function after(group: any, { body }: Write) {
  const generation = (group?.metadata.generation ?? 0) + (body.spec ? 1 : 0);
  return mergePatch(mergePatch(group, body), { metadata: { generation } });
}

const call = fc.record({
  commit: fc.constantFrom("c1", "c2", "c3"),
  members: fc.dictionary(fc.constantFrom("a", "b", "c"), fc.constantFrom("Pending", "Succeeded", "Failed")),
  prune: fc.boolean(),
  mode: fc.constantFrom("enabled", "enabled", "enabled", "disabled"),
  extended: fc.boolean(),
  diesAfter: fc.constantFrom(1, 2, Infinity, Infinity),
});

test("after a crash at any write, an actuation is stored only under the commit that it was reported for", () => {
  const property = fc.property(fc.array(call, { maxLength: 12 }), (calls) => {
    let group: any;
    const commitOf = () => group?.metadata.annotations[SOURCE_COMMIT];
    /** Reports since the commit annotation last changed. A rollback must not restore that commit's earlier reports. */
    let reported = new Set<string>();

    for (const { commit, members, prune, mode, extended, diesAfter } of calls) {
      const objects = Object.entries(members).map(([name, actuation]) => ({ kind: "Namespace", name, actuation }));
      const update = { commit, objects, annotations: { [STATUS_MODE]: mode } };
      const request = checkUpdate({ namespace: "shop", name: "sync" }, update, prune);
      for (let writes = 0; writes < diesAfter; writes++) {
        const write = nextWrite(group, request, targetOf(group, request, new Map()), extended);
        if (!write) break;
        expect(writes).toBeLessThan(3);
        const before = commitOf();
        group = after(group, write);
        if (commitOf() !== before) reported = new Set();
        else if (before === commit) for (const entry of Object.entries(members)) reported.add(entry.join());
        for (const { name, actuation } of group.status?.resourceStatuses ?? []) {
          if (actuation !== "Pending") expect(reported).toContain(`${name},${actuation}`);
        }
      }
      if (diesAfter < Infinity || mode === "disabled") continue;
      const { observedGeneration, observedGenerations, resourceStatuses = [] } = group.status;
      expect(extended ? observedGenerations.reconciler : observedGeneration).toBe(group.metadata.generation);
      expect(Object.fromEntries(resourceStatuses.map(({ name, actuation }) => [name, actuation]))).toMatchObject(
        members,
      );
      expect(resourceStatuses).toHaveLength(group.spec.resources.length);
    }
  });
  fc.assert(property, { numRuns: 2000 });
});
