// A sync's screen, with the real controllers making its ReplicaSets and Pods.
import type { Page } from "playwright-core";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import * as kit from "../../support/index.ts";
import { useControlPlane } from "../../support/vitest.ts";
import { startLogServer } from "../cli/log-server.ts";
import { ORIGINS, publish, READ_SYNCS, scene, type Origin } from "../cli/scene.ts";
import { useClients } from "../library/flavours.ts";
import { APPLIED, settings as listed } from "../shards/stored.ts";
import { browserFound, expectAccessible, inView, shows, textsOf, useBrowser } from "./browser.ts";
import { connection, details, fleetRows, heading, repoSync, serve, short, treeRows, verdict } from "./scene.ts";

const { configMap, deployment, Kubelet, PROBED, resource, sha } = kit;
const controllerManager = Boolean(await kit.optionalProgram("kube-controller-manager"));

const READ_WORKLOADS = [
  { apiGroups: ["apps"], resources: ["replicasets", "deployments"], verbs: ["list", "watch"] },
  { apiGroups: [""], resources: ["pods", "events"], verbs: ["list", "watch"] },
  { apiGroups: [""], resources: ["pods/log"], verbs: ["get"] },
];
const CRASH = "CrashLoopBackOff: container app stopped with exit code 3";

const status = (page: Page) => verdict(page).getByRole("status");
const row = (page: Page, text: string | RegExp) => treeRows(page).filter({ hasText: text });
const activeRow = (page: Page) => page.locator(".tree-row.active");

/** The kind of each row, indented by its level. */
const outline = (page: Page) =>
  treeRows(page).evaluateAll((rows) =>
    rows.map((each) => " ".repeat(Number(each.ariaLevel) - 1) + each.textContent!.split(" ")[0]),
  );

describe.skipIf(!browserFound || !controllerManager)("a sync", () => {
  const plane = useControlPlane({ controllerManager, audit: false });
  const open = useBrowser();
  const newClient = useClients(plane);
  beforeAll(() => kit.installCrd(plane.api, kit.crd("shop.example", "Database")));

  async function stage(origin: Origin) {
    const set = await scene(plane, origin);
    const { namespace, reconciler, where } = set;
    const server = await startLogServer(plane, namespace);
    const images = { "app:2": { crashAfter: 500, exitCode: 3 } };
    const kubelet = await Kubelet.start(plane.api, { namespace, images, timeScale: 0.1 });
    onTestFinished(() => kubelet.stop());
    const metadata = { annotations: { "config-sync-stabilizer/fail-after": "2s" } };
    const web = (image: string, replicas = 1) =>
      deployment(namespace, "web", { image, replicas, metadata, container: PROBED, podSpec: { nodeName: namespace } });
    const land = async (number: number, objects: kit.KubeObject[]) => {
      await reconciler.begin(sha(number), objects);
      await reconciler.finish();
    };
    const { url } = await serve(where);
    return { ...set, ...server, web, land, url, syncUrl: `${url}#/sync?${repoSync(namespace)}` };
  }

  test.for(ORIGINS)("a commit fails and is mended while the page is open, with a %s verdict", async (origin) => {
    const { namespace, user, web, land, logs, requests, url, syncUrl } = await stage(origin);
    await plane.grant(user, READ_WORKLOADS, namespace);
    logs.current = logs.previous = "starting\n\x1b[31mpanic\x1b[0m: <b>no</b> such column\n";
    const settings = configMap(namespace, "settings");
    await land(1, [settings, web("app:1")]);
    const [page, fleet] = [await open(syncUrl), await open(url)];
    await shows(status(page), /^Succeeded$/);
    await shows(verdict(page), origin === "live" ? "Judged live" : "Published by the controller");
    await shows(verdict(page), "https://git.example/fleet@main");
    await shows(
      row(page, "settings"),
      origin === "live" ? "Current basis kstatus strategy Apply" : "Current strategy Apply",
    );
    await shows(row(page, "settings"), "actuation Succeeded");
    expect(await outline(page)).toEqual(["ConfigMap", "Deployment"]);

    await land(2, [settings, web("app:2")]);
    await shows(status(page), /^Failed$/);
    await shows(verdict(page), `1/2 ready, 1 failed`);
    await shows(verdict(page), short(sha(2)));
    await shows(fleetRows(fleet), new RegExp(`Failed ${short(sha(2))}.*${CRASH}`));
    const pod = row(page, /^Pod/);
    await shows(pod, CRASH);
    // The path to the cause is open, and the healthy ReplicaSet of the last commit is not.
    expect(await outline(page)).toEqual(["Deployment", " ReplicaSet", "  Pod", " ReplicaSet", "ConfigMap"]);

    await pod.click();
    await shows(details(page), /Warnings\s*BackOff.*Back-off restarting failed container app/);
    await shows(details(page), /Conditions.*Ready: False/);
    await shows(details(page), /Containers\s*app: .*app:2/);
    expect(requests).toEqual([]);
    await page.getByRole("button", { name: "Show the log" }).click();
    await shows(page.getByRole("log"), "starting panic: <b>no</b> such column");
    await page.reload();
    await shows(page.getByRole("log"), "such column");
    await expectAccessible(page);
    await page.goBack();
    await details(page).waitFor({ state: "detached" });

    await land(3, [settings, web("app:3")]);
    await shows(verdict(page), new RegExp(`^Succeeded.*2/2 ready.*${short(sha(3))}`));
    await shows(heading(fleet), "Every sync has succeeded");
    await pod.first().waitFor({ state: "detached" });
  });

  test("a user who may read only verdicts still gets the path to the cause, and is told what to ask for", async () => {
    const { namespace, web, land, syncUrl } = await stage("published");
    await land(1, [web("app:2")]);
    const page = await open(syncUrl);
    await shows(row(page, /^Pod web-/), `not read ${CRASH}`);
    await shows(treeRows(page), `ask for list and watch on replicasets, pods in ${namespace}`);
    await row(page, /^Pod/).click();
    await shows(details(page), `Ask for list on events in ${namespace} to see this.`);
    await shows(details(page), `Ask for list on pods in ${namespace} to see this.`);
    await page.getByRole("button", { name: "Show the log" }).click();
    await shows(details(page), `Forbidden; ask for get on pods/log in namespace ${namespace}`);
    await expectAccessible(page);
  });

  test("a keyboard opens a healthy Deployment down to its Pods, and a reload keeps the place", async () => {
    const { namespace, web, land, syncUrl } = await stage("live");
    await land(1, [configMap(namespace, "settings"), web("app:1", 7)]);
    const page = await open(syncUrl);
    await shows(status(page), /^Succeeded$/);
    const press = async (key: string, active: string | RegExp) => {
      await page.keyboard.press(key);
      await shows(activeRow(page), active);
    };
    for (const key of ["/", "Tab", "Tab"]) await page.keyboard.press(key);
    await press("ArrowDown", "Deployment");
    await press("ArrowRight", "Deployment");
    await shows(treeRows(page), "Show 2 more objects");
    expect(await outline(page)).toEqual([
      "ConfigMap",
      "Deployment",
      " ReplicaSet",
      ...Array(5).fill("  Pod"),
      "  Show",
    ]);
    await press("End", "Show 2 more");
    await page.keyboard.press("Enter");
    await row(page, /^Pod/).nth(6).waitFor();
    await press("End", /^Pod/);
    await page.keyboard.press("Enter");
    await shows(details(page), "Ready: True");
    const chosen = await textsOf(page.getByRole("treeitem", { selected: true }));
    expect(chosen).toEqual([expect.stringMatching(/^Pod web-/)]);
    await expectAccessible(page);

    await page.reload();
    await shows(page.getByRole("treeitem", { selected: true }), chosen[0]);
    await shows(details(page), "Ready: True");
    await page.keyboard.press("Escape");
    await page.locator("[role=tree]:focus").waitFor();
    await details(page).waitFor({ state: "detached" });
    await press("ArrowLeft", "ReplicaSet");
    await page.keyboard.press("ArrowLeft");
    await row(page, /^Pod/).first().waitFor({ state: "detached" });
  });

  test.for(ORIGINS)("a %s custom resource leads to the crashed Pod of the workload that it owns", async (origin) => {
    const { namespace, user, web, land, syncUrl } = await stage(origin);
    await plane.grant(user, READ_WORKLOADS, namespace);
    const database = (name: string) => resource("shop.example/v1", "Database", namespace, name, { spec: { size: 1 } });
    await land(1, [database("orders"), database("quiet")]);
    const { apiVersion, kind, metadata } = await plane.api.get(database("orders"));
    const ownerReferences = [{ apiVersion, kind, name: metadata.name, uid: metadata.uid, controller: true }];
    await plane.api.create(kit.merge(web("app:2"), { metadata: { ownerReferences } }));
    for (const name of ["orders", "quiet"]) await plane.api.setStatus(database(name), { colour: "blue" });

    const page = await open(syncUrl);
    await shows(row(page, /^Pod/), CRASH);
    await shows(row(page, /^Database.*orders/), "basis owned");
    await shows(row(page, /^Database.*quiet/), "basis assumed");
    expect((await outline(page)).slice(0, 4)).toEqual(["Database", " Deployment", "  ReplicaSet", "   Pod"]);
    await shows(verdict(page), "no sign of health was found in Database.shop.example");
  });

  test("Config Sync's errors are shown, and all text from the cluster stays text", async () => {
    const { namespace, reconciler, where } = await scene(plane, "live");
    const markup = `<img src=x onerror=alert(1)><a href="https://site.example">link</a>`;
    await reconciler.changeSpec({ git: { repo: `javascript:alert(1)//${markup}` } });
    const role = resource("rbac.authorization.k8s.io/v1", "Role", namespace, "<i>a>b&c=d,e\u202etxt.exe");
    await reconciler.commit(sha(1), [role]);
    const involvedObject = { kind: "Role", namespace, name: role.metadata.name };
    const warning = { involvedObject, type: "Warning", reason: "Odd", message: markup };
    await plane.api.create(resource("v1", "Event", namespace, "odd", warning));
    await reconciler.startCommit(sha(2));
    await reconciler.failSource(`KNV2010: ${markup}`);
    await publish(reconciler, "Blocked", sha(2), `${markup} [generation 2]`);

    const { url } = await serve(where);
    const page = await open(url);
    const expectOnlyOurs = async () => {
      expect(await page.locator("main :is(img, i, a:not([href^='#/']))").count()).toBe(0);
      expect(await page.content()).not.toContain("\u202e");
    };
    await shows(fleetRows(page), markup);
    await expectOnlyOurs();
    await fleetRows(page).getByRole("link", { name: "Blocked" }).click();
    await shows(verdict(page), `1 error from Config SyncKNV2010: ${markup}`);
    await shows(verdict(page), "Sourcejavascript:alert(1)");
    await row(page, "<i>a>b&c=d,e\\u202etxt.exe").click();
    await shows(details(page), new RegExp(`Odd.*onerror.*It reports none`));
    await expectOnlyOurs();
    await expectAccessible(page);
  });

  test("a long inventory has few rows in the document, and can be searched and paged through", async () => {
    const { namespace, reconciler, where } = await scene(plane, "live");
    const objects = Array.from({ length: 400 }, (_, n) => configMap(namespace, `settings-${1000 + n}`));
    await reconciler.commit(sha(1), objects);
    const page = await open(`${(await serve(where)).url}#/sync?${repoSync(namespace)}`);
    await shows(status(page), /^Succeeded$/);
    await shows(treeRows(page), "settings-1000");
    expect(await treeRows(page).count()).toBeLessThan(60);
    await page.getByRole("tree").press("End");
    await shows(activeRow(page), "settings-1399");
    await inView(activeRow(page));
    await page.keyboard.press("Enter");
    await page.reload();
    await inView(page.getByRole("treeitem", { selected: true, name: "settings-1399" }));

    await plane.api.delete(objects[250]);
    await page.getByLabel("Problems only").check();
    await shows(treeRows(page), /settings-1250.*NotFound/);
    await treeRows(page).nth(1).waitFor({ state: "detached" });
    await page.getByRole("searchbox").fill("settings-13");
    await shows(page.getByRole("heading"), "No object matches");
    await page.getByLabel("Problems only").uncheck();
    await shows(treeRows(page).first(), "settings-1300");
  });

  test.for(ORIGINS)("a sharded inventory is one list of objects, with a %s verdict", async (origin) => {
    const { namespace, reconciler, where, web } = await scene(plane, origin);
    const { client } = await newClient({ namespace, shard: true });
    const pruned = listed(namespace, 1000, 1600, { ...APPLIED, strategy: "Delete" });
    await reconciler.startCommit(sha(1));
    await client.applyWithPrune({ commit: sha(1), objects: [...pruned, { ...kit.inventoryRef(web), ...APPLIED }] });
    await reconciler.finishSync();
    const { url } = await serve(where);
    const [page, fleet] = [await open(`${url}#/sync?${repoSync(namespace)}`), await open(url)];
    await shows(status(page), /^Failed$/);
    await shows(fleetRows(fleet), "Failed");
    expect(await fleetRows(fleet).count()).toBe(1);
    for (const name of ["settings-1000", "settings-1300", "settings-1599"]) {
      await page.getByRole("searchbox").fill(name);
      await shows(treeRows(page).first(), name);
    }
    await page.getByRole("searchbox").fill("shard");
    await shows(page.getByRole("heading"), "No object matches");
    await page.getByRole("searchbox").fill("web");
    await shows(treeRows(page).first(), /^Deployment.*web.*NotFound/);
  });

  test("a kind that may not be read makes its own sync Unobservable, and the cluster stays live", async () => {
    const { namespace, reconciler } = await scene(plane, "live");
    await reconciler.commit(sha(1), [kit.secret(namespace, "db")]);
    const user = plane.users.withNoRights();
    await plane.grant(user, READ_SYNCS, namespace);
    const { url } = await serve(["--kubeconfig", plane.kubeconfig({ user, namespace })]);
    const page = await open(`${url}#/sync?${repoSync(namespace)}`);
    await shows(status(page), /^Unobservable$/);
    await shows(row(page, /^Secret/), /Unknown.*forbidden/);
    expect(await textsOf(connection(page))).toEqual(["Live"]);
    await expectAccessible(page);
  });

  test("a sync with nothing applied says so, and one that is deleted says that", async () => {
    const { namespace, reconciler, where } = await scene(plane, "live");
    await reconciler.failFetch();
    const page = await open(`${(await serve(where)).url}#/sync?${repoSync(namespace)}`);
    await shows(verdict(page), /^Blocked.*no commit.*repository not found/);
    await shows(page.getByRole("heading"), "The inventory is empty");
    await expectAccessible(page);
    await plane.api.delete(reconciler.sync);
    await shows(heading(page), `No RepoSync ${namespace}/repo-sync is seen`);
  });
});
