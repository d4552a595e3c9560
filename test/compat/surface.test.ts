// A release's surface is a list of facts. This build must show every one of them, and may show more.
import { beforeAll, describe, expect, test } from "vitest";
import { useControlPlane } from "../support/vitest.ts";
import { RECORDINGS } from "./recordings.ts";
import { clusterFacts } from "./surface/cluster-facts.ts";
import { offlineFacts } from "./surface/offline-facts.ts";
import { inspectTypes } from "./surface/types.ts";

/** The facts that a later version changed on purpose, each with the fact that must hold in its place. */
const REPLACED: Record<string, string> = {
  // It ended just before a Deployment's own deadline of 10 minutes could give an answer.
  "stabilizer wait --timeout, default 10m": "stabilizer wait --timeout, default 15m",
};

function keepsEveryFact(parts: string[], observe: () => Promise<Record<string, string[]>>) {
  let present: Record<string, string[]>;
  beforeAll(async () => void (present = await observe()));

  describe.for(RECORDINGS)("$version", (recording) => {
    test.for(parts)("nothing is lost from %s", (part) => {
      const recorded: string[] = recording.read(`surface/${part}.yaml`);
      expect(recorded).not.toHaveLength(0);
      expect(recorded.filter((fact) => !present[part]!.includes(REPLACED[fact] ?? fact))).toEqual([]);
    });
  });
}

describe("the types", () => {
  let types: ReturnType<typeof inspectTypes>;
  keepsEveryFact(["types"], async () => ({ types: (types = inspectTypes()).facts }));

  test("a program that passes no more than it must still compiles", () => expect(types.errors).toEqual([]));
});

describe("without a cluster", () => keepsEveryFact(["package", "commands", "explain-json"], offlineFacts));

describe("on a cluster", () => {
  const plane = useControlPlane({ crds: "own", audit: false });
  const parts = ["exit-codes", "hidden-flags", "status-json", "wait-json", "metrics", "routes"];
  keepsEveryFact(parts, () => clusterFacts(plane));
});
