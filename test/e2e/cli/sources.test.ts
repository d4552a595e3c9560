// `wait` on syncs whose source is an OCI image or a Helm chart.
import { describe, expect, test } from "vitest";
import { useControlPlane } from "../../support/vitest.ts";
import { firstSync, ORIGINS, scene } from "./scene.ts";

const plane = useControlPlane();
const [EARLIER, INDEX, CHILD] = ["a", "b", "c"].map((digit) => digit.repeat(64)) as [string, string, string];

const oci = (suffix) => ({ sourceType: "oci", git: null, oci: { auth: "none", image: `registry.example/a${suffix}` } });
const helm = (fields) => ({
  ...{ sourceType: "helm", git: null },
  helm: { auth: "none", repo: "https://charts.example", chart: "shop", ...fields },
});

describe.each(ORIGINS)("with a %s verdict", (origin) => {
  test("an index's digest is awaited through the manifest that was pulled by it", async () => {
    const { reconciler, web, wait, published } = await scene(plane, origin);
    await reconciler.changeSpec(oci(`@sha256:${EARLIER}`));
    await reconciler.commit(EARLIER, [web]);
    await published("Succeeded", EARLIER);
    await reconciler.changeSpec(oci(`@sha256:${INDEX}`));
    const waiting = wait(["--commit", `sha256:${INDEX}`, "-o", "json"]);
    await waiting.waitForOutput(/is at aaaaaaa .* and bbbbbbb is awaited$/m);
    await reconciler.commit(CHILD, [web]);
    expect(firstSync(await waiting.waitForExit())).toMatchObject({ commit: CHILD, exitCode: 0 });
  });

  test("under a tag, it says at once that an index would never match", async () => {
    const { reconciler, web, wait } = await scene(plane, origin);
    await reconciler.changeSpec(oci(":stable"));
    await reconciler.commit(EARLIER, [web]);
    const waiting = wait(["--commit", CHILD]);
    await waiting.waitForOutput(/if ccccccc is an index, it will never match/);
    await reconciler.commit(CHILD, [web]);
    const { code, stdout } = await waiting.waitForExit();
    expect([code, stdout.includes("index")]).toEqual([0, false]);
  });

  test("under a range, the chart's version is awaited, with the time that it may take", async () => {
    const { reconciler, web, wait } = await scene(plane, origin);
    await reconciler.changeSpec(helm({ version: "^1.0.0" }));
    await reconciler.commit("1.2.3", [web]);
    const waiting = wait(["--commit", "1.3.0"]);
    await waiting.waitForOutput(/looks for a newer chart every 1h/);
    await reconciler.commit("1.3.0", [web]);
    expect(await waiting.waitForExit()).toMatchObject({ code: 0, stdout: expect.stringContaining("at 1.3.0") });
  });

  test("under `latest`, the last chart's Succeeded ends no wait for a version", async () => {
    const { reconciler, web, wait, published } = await scene(plane, origin);
    await reconciler.changeSpec(helm({ version: "latest" }));
    await reconciler.commit("latest", [web]);
    await published("Succeeded", "latest");
    for (const version of ["latest", "1.3.0"]) {
      const { code, stderr } = await wait(["--commit", version]).waitForExit();
      expect([code, stderr]).toEqual([1, expect.stringMatching(/^error: .* calls every chart "latest"/m)]);
    }
  });
});
