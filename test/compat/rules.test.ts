import { describe, expect, test } from "vitest";
import { RECORDINGS } from "./recordings.ts";
import { verdictsUnder } from "./rules/verdicts.ts";

describe.for(RECORDINGS)("the rule files of $version", (recording) => {
  const recorded = Object.entries(recording.read("rules/verdicts.yaml"));

  test.for(recorded)("%s gives the same verdicts", async ([file, verdicts]) => {
    expect(await verdictsUnder(recording, file)).toEqual(verdicts);
  });
});
