// The fleet screen, on two real clusters.
import type { Page } from "playwright-core";
import { describe, expect, test } from "vitest";
import { freePort, namespace as namespaceObject, sha } from "../../support/index.ts";
import { useControlPlane } from "../../support/vitest.ts";
import { CRASH, tenant } from "../cli/fleet.ts";
import { proxyTo, READ_SYNCS } from "../cli/scene.ts";
import { browserFound, expectAccessible, inView, shows, textsOf, useBrowser } from "./browser.ts";
import { connection, fleetRows, heading, repoSync, serve, short, verdict } from "./scene.ts";

const totals = (page: Page) => page.getByRole("list", { name: "Totals" }).getByRole("link");
const commits = (page: Page) => page.getByRole("region", { name: "Commits" }).getByRole("link");
const names = (page: Page) => textsOf(fleetRows(page).locator(".name strong"));

/** Waits until the grid has as many rows as there are names, and then compares them. */
async function expectRows(page: Page, wanted: string[]) {
  await fleetRows(page).nth(wanted.length).waitFor({ state: "detached" });
  if (wanted.length > 0)
    await fleetRows(page)
      .nth(wanted.length - 1)
      .waitFor();
  expect(await names(page)).toEqual(wanted);
}

describe.skipIf(!browserFound)("the fleet", () => {
  const [eu, us] = [useControlPlane({ audit: false }), useControlPlane({ audit: false })];
  const open = useBrowser();
  let fleets = 0;

  /** The syncs `api`, `docs` and `web` of one namespace in both clusters. Commit 2 of `web` has failed in eu. */
  async function fleet(usServer?: string) {
    const namespace = `shop-${++fleets}`;
    for (const { api } of [eu, us]) await api.create(namespaceObject(namespace));
    const add = (plane, name: string, reason: string, repo = `https://git.example/acme/${name}`) =>
      tenant(plane, reason, { namespace, name, repo });
    const [web, usWeb] = await Promise.all([
      add(eu, "web", "Succeeded"),
      add(us, "web", "Succeeded", "git@git.example:acme/web.git"),
      ...[add(eu, "api", "Succeeded"), add(us, "api", "Succeeded"), add(us, "docs", "InProgress")],
    ]);
    await web.land(sha(2), "Failed");
    const files = [eu.kubeconfig({ context: "eu" }), us.kubeconfig({ context: "us", server: usServer })];
    const { ui, url } = await serve(["--contexts", "all", "-n", namespace], { env: { KUBECONFIG: files.join(":") } });
    const page = await open(url);
    await shows(connection(page), "Live");
    const cell = (name: string, context: string) =>
      page.getByRole("link", { name: `${namespace}/${name} in ${context}` });
    const key = (name: string) => `${namespace}/${name}`;
    return { namespace, ui, url, page, web, usWeb, cell, key };
  }

  test("says what is broken and how far each commit has spread, problems first", async () => {
    const { page, cell, key, web, usWeb, namespace } = await fleet();
    await shows(heading(page), /^1 sync is broken$/);
    expect(await textsOf(totals(page))).toEqual(["1 Failed", "1 InProgress", "3 Succeeded"]);
    await expectRows(page, ["web", "docs", "api"].map(key));
    await shows(cell("web", "eu"), `Failed ${short(sha(2))}`);
    await shows(cell("web", "us"), `Succeeded ${short(sha(1))}`);
    await shows(fleetRows(page).first(), `eu: Deployment ${namespace}/web: ${CRASH}`);
    expect(await cell("docs", "eu").count()).toBe(0);
    expect(await textsOf(commits(page))).toEqual([
      `${short(sha(2))} git.example/acme/web On 1 of 2 syncs, in 1 of 2 clusters 1 Failed`,
      `${short(sha(1))} git.example/acme/web On 1 of 2 syncs, in 1 of 2 clusters 1 Succeeded`,
      `${short(sha(1))} git.example/acme/api On 2 of 2 syncs, in 2 of 2 clusters 2 Succeeded`,
    ]);
    await expectAccessible(page);

    // The last commit's Succeeded is never shown for the new one.
    await usWeb.land(sha(2));
    await shows(cell("web", "us"), `Undecided ${short(sha(2))}`);
    await usWeb.publish("Failed");
    await shows(commits(page).first(), "On 2 of 2 syncs, in 2 of 2 clusters 2 Failed");
    for (const each of [web, usWeb]) await each.land(sha(3), "Succeeded");
    await shows(heading(page), "1 sync is rolling out");
    for (const object of ["sync", "group"] as const) await eu.api.delete(web.reconciler[object]);
    await cell("web", "eu").waitFor({ state: "detached" });
  });

  test("each filter has a URL that survives a reload, and Back undoes it", async () => {
    const { page, key, cell } = await fleet();
    const all = ["web", "docs", "api"];
    const filters: [() => Promise<unknown>, string[]][] = [
      [() => page.getByRole("searchbox").pressSequentially("EXIT code"), ["web"]],
      [() => page.getByRole("searchbox").fill(sha(2).slice(0, 10)), ["web"]],
      [() => page.getByLabel("Problems only").check(), ["web", "docs"]],
      [() => page.getByLabel("Cluster").selectOption("eu"), ["web", "api"]],
      [() => totals(page).filter({ hasText: "InProgress" }).click(), ["docs"]],
      [() => commits(page).filter({ hasText: "acme/api" }).click(), ["api"]],
      [() => page.getByRole("searchbox").fill("nothing like it"), []],
    ];
    for (const [filter, shown] of filters) {
      await filter();
      await expectRows(page, shown.map(key));
      await page.reload();
      await shows(connection(page), "Live");
      await expectRows(page, shown.map(key));
      await page.goBack();
      await expectRows(page, all.map(key));
    }
    await page.goForward();
    await shows(page.getByRole("heading"), "No sync matches");
    await expectAccessible(page);
    await page.getByRole("link", { name: "Show all syncs" }).click();

    await cell("web", "eu").click();
    await shows(verdict(page), "Failed");
    await page.goBack();
    await expectRows(page, all.map(key));
  });

  test("a keyboard reaches the search and a sync", async () => {
    const { page, key } = await fleet();
    await page.keyboard.press("/");
    await page.keyboard.type("docs");
    await expectRows(page, [key("docs")]);
    // Past the switch, the choice of cluster and the link that clears the filters.
    for (const pressed of ["Tab", "Tab", "Tab", "Tab", "Enter"]) await page.keyboard.press(pressed);
    await shows(heading(page), key("docs"));
    await page.locator("main:focus").waitFor();
  });

  test("a cluster that goes away says why and shows no green, until it is back", async () => {
    const proxy = await proxyTo(us);
    const { page, url, ui, cell, usWeb, namespace } = await fleet(proxy.server);
    const syncPage = await open(`${url}#/sync?${repoSync(namespace, "us").replace("repo-sync", "api")}`);
    await shows(verdict(syncPage).getByRole("status"), /^Succeeded$/);

    const comeBack = proxy.goDown();
    await shows(
      page.getByRole("alert"),
      /^Cluster us is unreachable\..*(ECONNRESET|127\.0\.0\.1).*what is shown is from before/,
    );
    await shows(heading(page), "1 sync is broken, and 1 cluster is down");
    await shows(connection(page), "1 cluster not live");
    await shows(cell("api", "us"), "was Succeeded");
    expect(await textsOf(totals(page))).toEqual(["1 Failed", "3 Not live", "1 Succeeded"]);
    expect(await textsOf(page.locator(".cell.good .context"))).toEqual(["eu"]);
    await shows(verdict(syncPage).getByRole("status"), "was Succeeded");
    await shows(syncPage.getByRole("alert"), "Cluster us is unreachable.");
    expect(await syncPage.locator(".good").count()).toBe(0);
    await ui.waitForOutput(/^warning: us: /);
    for (const each of [page, syncPage]) await expectAccessible(each);

    await usWeb.publish("Failed");
    comeBack();
    await shows(heading(page), /^2 syncs are broken$/);
    await shows(cell("api", "us"), / us Succeeded/);
    await shows(verdict(syncPage).getByRole("status"), /^Succeeded$/);
  });

  test("a cluster that is down from the start says why, and appears when it is up", async () => {
    const proxy = await proxyTo(us);
    const { namespace } = await tenant(us, "Succeeded");
    const comeBack = proxy.goDown();
    const page = await open(
      (await serve(["--kubeconfig", us.kubeconfig({ server: proxy.server }), "-n", namespace])).url,
    );
    await shows(heading(page), /^1 cluster is down$/);
    await shows(page.getByRole("alert"), /Cluster test is unreachable\..*127\.0\.0\.1/);
    await expectAccessible(page);
    comeBack();
    await shows(heading(page), "Every sync has succeeded");
  });

  test("a server that falls silent, stops or is replaced leaves no green", async () => {
    const { namespace } = await tenant(eu, "Succeeded");
    const flags = ["--kubeconfig", eu.kubeconfig(), "-n", namespace, "--port", String(await freePort())];
    const { ui, url } = await serve(flags);
    const page = await open(url);
    async function expectLost(advice: string) {
      await shows(page.getByRole("alert"), advice);
      await shows(connection(page), "Disconnected");
      expect(await textsOf(heading(page))).toEqual(["The state of the fleet is not known"]);
      await shows(fleetRows(page), "was Succeeded");
      expect(await page.locator(".good").count()).toBe(0);
    }
    await shows(heading(page), "Every sync has succeeded");

    ui.process.kill("SIGSTOP");
    await expectLost("This page is not live.");
    await expectAccessible(page);
    ui.process.kill("SIGCONT");
    await shows(heading(page), "Every sync has succeeded");

    await ui.stop();
    await expectLost("If the command has stopped, start it again");
    await serve(flags);
    await expectLost("The command has been started again since");
    await page.reload();
    await shows(heading(page), "This address has no valid token");
    expect(await page.content()).not.toContain(namespace);
    await expectAccessible(page);
  });

  test("a hidden tab gives up its connection and its green, and catches up when it is shown", async () => {
    const { namespace, publish } = await tenant(eu, "Succeeded");
    const page = await open((await serve(["--kubeconfig", eu.kubeconfig(), "-n", namespace])).url);
    // Playwright makes every page count as visible.
    const hide = (hidden: boolean) =>
      page.evaluate((value) => {
        Object.defineProperty(document, "hidden", { value, configurable: true });
        document.dispatchEvent(new Event("visibilitychange"));
      }, hidden);
    await shows(heading(page), "Every sync has succeeded");
    await Promise.all([page.waitForEvent("requestfailed", (request) => request.url().includes("/fleet")), hide(true)]);
    await shows(fleetRows(page), "was Succeeded");
    await publish("Failed");
    await hide(false);
    await shows(heading(page), "1 sync is broken");
  });

  test("a tenant sees its own namespace, and whoever has no rights is told what to ask for", async () => {
    const [own, other] = [await tenant(eu, "Failed"), await tenant(eu, "Failed")];
    const user = eu.users.withNoRights();
    const { url } = await serve(["--kubeconfig", eu.kubeconfig({ user, namespace: own.namespace })]);
    const page = await open(url);
    await shows(page.getByRole("alert"), /refuses access\. Forbidden to list .*ask for list and watch/);
    await shows(heading(page), "1 cluster is unreadable");
    await expectAccessible(page);

    await eu.grant(user, READ_SYNCS, own.namespace);
    await shows(page.getByRole("main"), `Only namespace ${own.namespace} of test is shown.`);
    await expectRows(page, [own.key]);
    await expectAccessible(page);
    await page.goto(`${url}#/sync?${repoSync(other.namespace)}`);
    await shows(heading(page), `No RepoSync ${other.key} is seen in test`);
    await expectAccessible(page);
    await page.goto(`${url}#/sync?${repoSync(own.namespace, "elsewhere")}`);
    await shows(page.getByRole("alert"), "start it with --contexts");
  });

  test("it says that it is loading, and then that there is nothing, until a sync is created", async () => {
    const [proxy, namespace] = [await proxyTo(eu), await eu.namespace()];
    const release = proxy.hold({ resource: "reposyncs" });
    const page = await open(
      (await serve(["--kubeconfig", eu.kubeconfig({ server: proxy.server }), "-n", namespace])).url,
    );
    await shows(page.getByRole("main"), "Reading cluster test. If it needs a login, look at the terminal.");
    await expectAccessible(page);
    release();
    await shows(page.getByRole("main"), /No syncs.*start the command without that choice/);
    await expectAccessible(page);
    await tenant(eu, "Succeeded", { namespace });
    await shows(heading(page), "Every sync has succeeded");
  });

  test("a cluster that lacks the named sync is live, and suggests the nearest", async () => {
    const { namespace } = await tenant(eu, "Succeeded");
    const page = await open((await serve(["repo-snyc", "--kubeconfig", eu.kubeconfig(), "-n", namespace])).url);
    await shows(page.getByRole("main"), /In cluster test there is no sync named repo-snyc .*did you mean repo-sync/);
    expect([await textsOf(heading(page)), await textsOf(connection(page))]).toEqual([["No syncs"], ["Live"]]);
  });

  test("Back returns to the same place in a long fleet", async () => {
    const namespace = await eu.namespace();
    await Promise.all(
      Array.from({ length: 60 }, (_, n) => tenant(eu, "Succeeded", { namespace, name: `app-${100 + n}` })),
    );
    const page = await open((await serve(["--kubeconfig", eu.kubeconfig(), "-n", namespace])).url);
    await shows(fleetRows(page), "app-100");
    expect(await fleetRows(page).count()).toBeLessThan(30);
    await page.evaluate(() => scrollTo(0, 2000));
    await fleetRows(page).getByRole("link", { name: "app-140 in test" }).click();
    await shows(heading(page), "app-140");
    await page.goBack();
    await inView(fleetRows(page).filter({ hasText: "app-140" }));
  });

  test("a page that fails to draw says so, and leaves no green", async () => {
    const { namespace, publish } = await tenant(eu, "Succeeded");
    const page = await open((await serve(["--kubeconfig", eu.kubeconfig(), "-n", namespace])).url);
    await shows(heading(page), "Every sync has succeeded");
    await page.evaluate(() => void ((Number.prototype as any).toLocaleString = undefined));
    await publish("Failed");
    await shows(heading(page), "The page has failed");
    expect(await page.locator(".good").count()).toBe(0);
  });

  test("more clusters than fit as columns are named in each cell, worst first", async () => {
    const namespace = "everywhere";
    for (const { api } of [eu, us]) await api.create(namespaceObject(namespace));
    await Promise.all([tenant(eu, "Succeeded", { namespace }), tenant(us, "Failed", { namespace })]);
    await tenant(eu, "Succeeded", { namespace, name: "second" });
    const files = Array.from({ length: 14 }, (_, n) => (n === 13 ? us : eu).kubeconfig({ context: `edge-${n}` }));
    const page = await open(
      (await serve(["--contexts", "edge-*", "-n", namespace], { env: { KUBECONFIG: files.join(":") } })).url,
    );
    await shows(connection(page), "Live");
    const cells = fleetRows(page).first().locator(".cell");
    await shows(cells.first(), "edge-13 Failed");
    expect(await cells.count()).toBe(12);
    await expectAccessible(page);
    await page.getByRole("link", { name: "And 2 more clusters" }).click();
    await cells.nth(13).waitFor();
  });
});
