// The client is cut off after each of its writes in turn.
import { beforeAll, describe, expect, test, type TestContext } from "vitest";
import { ApiProxy } from "../../support/index.ts";
import { useControlPlane } from "../../support/vitest.ts";
import { extendCrds, useClients } from "../library/flavours.ts";
import { actuationsOf, APPLIED, expectInventory, settings, storedInventory } from "./stored.ts";

/** The numbers of the objects before the call and after it. The last has objects leave, arrive and move. */
const CHANGES = {
  "a new inventory": { before: [0, 0], after: [0, 510] },
  "sharding in place": { before: [0, 400], after: [10, 520] },
  "merging back": { before: [0, 510], after: [20, 420] },
  shrinking: { before: [0, 900], after: [0, 510] },
  growing: { before: [0, 510], after: [30, 650] },
} as const;

describe.each(["stock", "extended"])("%s CRDs", (crds) => {
  const plane = useControlPlane();
  const newClient = useClients(plane);
  beforeAll(() => (crds === "extended" ? extendCrds(plane) : undefined));

  /** Gives a function that makes a call of which only so many writes arrive, and says whether it was cut short. */
  async function mortalClient({ onTestFinished }: TestContext) {
    const proxy = await ApiProxy.start(plane);
    onTestFinished(() => proxy.stop());
    let left = 0;
    proxy.on({ verb: "write" }, (exchange) => (left-- > 0 ? exchange.forward() : exchange.refuse(400, "Crashed")));
    return async (namespace: string, writes: number, call: (client) => Promise<unknown>) => {
      left = writes;
      const { client } = await newClient({ namespace, shard: true, server: proxy.server });
      await call(client).catch((error) => expect(left, String(error)).toBeLessThan(0));
      return left < 0;
    };
  }

  // Each crash needs an inventory of its own, so the second set of CRDs gets only what is unlike the first.
  const changes = Object.entries(CHANGES).slice(0, crds === "stock" ? undefined : 3);
  test.for(changes)("%s", { timeout: 240_000 }, async ([, { before, after }], context) => {
    const crash = await mortalClient(context);
    let writes = 1;
    for (; ; writes++) {
      const { client, namespace } = await newClient({ shard: true });
      const [old, objects] = [
        settings(namespace, ...before, APPLIED),
        settings(namespace, ...after, { actuation: "Skipped" }),
      ];
      if (old.length > 0) await client.apply({ commit: "c1", objects: old });
      if (!(await crash(namespace, writes, (dying) => dying.applyWithPrune({ commit: "c2", objects })))) break;

      const stored = await storedInventory(plane, namespace);
      const listsAll = (wanted) => wanted.every(({ name }) => stored.places.has(name));
      expect(listsAll(old) || listsAll(objects), `after ${writes} writes`).toBe(true);
      expect((await client.read()).length).toBe(stored.places.size);
      if (!stored.open) expect(stored.actuations).toEqual(actuationsOf(stored.commit === "c2" ? objects : old));

      await client.applyWithPrune({ commit: "c2", objects });
      await expectInventory(plane, namespace, "c2", objects);
    }
    expect(writes).toBeGreaterThan(5);
  });

  test("what a commit that was cut short reported is not taken for that of the commit before", async (context) => {
    const crash = await mortalClient(context);
    const { client, namespace } = await newClient({ shard: true });
    await client.apply({ commit: "c1", objects: settings(namespace, 0, 510) });
    const objects = settings(namespace, 0, 510, APPLIED);
    expect(await crash(namespace, 3, (dying) => dying.apply({ commit: "c2", objects }))).toBe(true);
    expect((await storedInventory(plane, namespace)).actuations.join()).toContain("Succeeded");
    // The rollback is cut short too.
    expect(await crash(namespace, 1, (dying) => dying.apply({ commit: "c1", objects: [] }))).toBe(true);
    await client.apply({ commit: "c1", objects: [] });
    await expectInventory(plane, namespace, "c1", settings(namespace, 0, 510));
  });

  if (crds === "extended") return;
  test("a report that is cut short costs none of the earlier reports of its commit", async (context) => {
    const crash = await mortalClient(context);
    for (let writes = 1, crashed = true; crashed; writes++) {
      const { client, namespace } = await newClient({ shard: true });
      await client.apply({ commit: "c1", objects: settings(namespace, 0, 590, APPLIED) });
      const objects = settings(namespace, 590, 850, APPLIED);
      crashed = await crash(namespace, writes, (dying) => dying.apply({ commit: "c1", objects }));
      await client.apply({ commit: "c1", objects });
      await expectInventory(plane, namespace, "c1", settings(namespace, 0, 850, APPLIED));
    }
  }, 240_000);
});
