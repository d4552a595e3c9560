import { describe, expect, test } from "vitest";
import { useControlPlane } from "../../support/vitest.ts";
import { expectExit, hasControllerManager, startPipeline } from "./fixture.ts";
import { FAILING, GOOD_COMMIT, MENDING, play, SLOW } from "./scenarios.ts";

/** A tenth of the default, as the kubelet's times are. */
const flags = ["--fail-after", "6s"];

describe.skipIf(!hasControllerManager).concurrent("`wait`", () => {
  const plane = useControlPlane({ controllerManager: true, audit: false });

  describe.for([
    { verdict: "live", controller: false },
    { verdict: "published", controller: true },
  ])("with a $verdict verdict", ({ controller }) => {
    test.for([...SLOW, ...MENDING, GOOD_COMMIT])("exits 0: $name", async (scenario, context) => {
      const { exits, reasons } = await play(await startPipeline(plane, context, { controller, flags }), scenario);
      expectExit(exits[0], 0);
      expect(reasons.filter((reason) => !["Pending", "InProgress"].includes(reason))).toEqual(
        controller ? ["Succeeded"] : [],
      );
    });

    test.for(FAILING)("exits 2, with the cause: $name", async (scenario, context) => {
      const { exits, reasons } = await play(await startPipeline(plane, context, { controller, flags }), scenario);
      expectExit(exits[0], 2, scenario.cause);
      expect(reasons.filter((reason) => !["Pending", "InProgress"].includes(reason))).toEqual(
        controller ? ["Failed"] : [],
      );
    });
  });
});
