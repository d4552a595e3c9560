// The history screen, from the records of a real controller.
import type { Page } from "playwright-core";
import { describe, expect, test } from "vitest";
import { historyCrd, installCrd, sha } from "../../support/index.ts";
import { useControlPlane } from "../../support/vitest.ts";
import { tenant } from "../cli/fleet.ts";
import { READ_SYNCS } from "../cli/scene.ts";
import { RECORDS, stage } from "../history/scene.ts";
import { notifyScene, REPOSITORY } from "../notify/scene.ts";
import { browserFound, expectAccessible, shows, textsOf, useBrowser } from "./browser.ts";
import { repoSync, serve, short, verdict } from "./scene.ts";

const rollouts = (page: Page) => page.getByRole("list", { name: "Rollouts" }).locator("> li");
const opened = (page: Page) => rollouts(page).filter({ has: page.locator("[aria-expanded=true]") });

describe.skipIf(!browserFound)("the history", () => {
  const plane = useControlPlane({ audit: false });
  const open = useBrowser();
  const historyOf = async (namespace: string, kubeconfig = plane.kubeconfig()) =>
    open(`${(await serve(["--kubeconfig", kubeconfig, "-n", namespace])).url}#/history?${repoSync(namespace)}`);

  // This one must come first, since it installs the CRD.
  test("without the CRD it says how to get it, and notices when that is done", async () => {
    const page = await historyOf((await tenant(plane, "Succeeded")).namespace);
    try {
      await shows(page.getByRole("main"), /History is not installed.*kubectl apply -k manifests\/history/);
      await expectAccessible(page);
    } finally {
      await installCrd(plane.api, historyCrd());
    }
    await shows(page.getByRole("heading"), "No rollout is recorded yet");
    await expectAccessible(page);
  });

  test("says when it broke and what changed, with deliveries and links, as commits arrive", async () => {
    const scene = await notifyScene(plane);
    const { namespace, web } = scene;
    await scene.notifying([(await scene.webhook()).destination]);
    await scene.play("Succeeded", "Succeeded", "Failed");
    const page = await historyOf(namespace);
    const linkIn = (within, name: string) =>
      within.getByRole("link", { name, exact: true }).first().getAttribute("href");

    await shows(rollouts(page).first(), new RegExp(`ago ${short(sha(3))} +Failed took \\d+m?s`));
    expect(await textsOf(rollouts(page).locator(".which, .outcome"))).toEqual([
      ...[short(sha(3)), "Failed", `${short(sha(2))} last good`, "Succeeded", short(sha(1)), "Succeeded"],
    ]);
    await shows(verdict(page), new RegExp(`Failing since.*ago, at ${short(sha(3))}Last good commit${short(sha(2))}`));
    await shows(page.getByRole("region", { name: "Timeline" }), "Failed1 of 3 rollouts");
    expect(await page.locator(".periods .bad").count()).toBe(1);
    await shows(opened(page), `changedDeployment ${namespace}/web: app=app:2 -> app:3`);
    await shows(opened(page), new RegExp(`In the way, at its worstDeployment ${namespace}/web .*deadline`, "i"));
    await shows(opened(page), /Deliveries.*delivered Failed to audit/);
    expect(await linkIn(opened(page), short(sha(3)))).toBe(`${REPOSITORY}/commit/${sha(3)}`);
    expect(await linkIn(opened(page), `Compare with ${short(sha(2))}`)).toBe(
      `${REPOSITORY}/compare/${sha(2)}...${sha(3)}`,
    );
    await expectAccessible(page);

    await scene.land(sha(4), "Blocked");
    await shows(rollouts(page).first(), new RegExp(`${short(sha(4))} +Blocked`));
    expect(await linkIn(verdict(page), "Changes since")).toBe(`${REPOSITORY}/compare/${sha(2)}...${sha(4)}`);
    // The rollout that began the failure stays the one that is open.
    await shows(opened(page), "app=app:2 -> app:3");

    await rollouts(page).nth(2).getByRole("link").press("Enter");
    await page.reload();
    await shows(opened(page), "app=app:1 -> app:2");
    await page.goBack();
    await shows(opened(page), "app=app:2 -> app:3");

    await scene.land(sha(5), "Succeeded", [web("app:5")]);
    await shows(rollouts(page).first(), new RegExp(`${short(sha(5))} last good +Succeeded`));
    expect((await textsOf(verdict(page))).join()).not.toContain("Failing since");
  });

  test("a reader with no right to it is told what to ask for, and list alone keeps it up to date", async () => {
    const scene = await stage(plane);
    const { namespace } = scene;
    await scene.play("Succeeded");
    const [without, lister] = [plane.users.withNoRights(), plane.users.withNoRights()];
    const listRecords = { apiGroups: ["config-sync-stabilizer.io"], resources: [RECORDS], verbs: ["list"] };
    await plane.grant(without, READ_SYNCS, namespace);
    await plane.grant(lister, [...READ_SYNCS, listRecords], namespace);

    const refused = await historyOf(namespace, plane.kubeconfig({ user: without }));
    await shows(refused.getByRole("main"), `Ask for list on ${RECORDS}.config-sync-stabilizer.io in ${namespace}`);
    await expectAccessible(refused);

    const page = await historyOf(namespace, plane.kubeconfig({ user: lister }));
    await shows(rollouts(page), short(sha(1)));
    await scene.land(sha(2), "Blocked");
    await shows(rollouts(page).first(), new RegExp(`${short(sha(2))} +Blocked`));
  });
});
