// `stabilizer ui` in a real browser: on a large fleet, and on one large sync.
import { setTimeout as delay } from "node:timers/promises";
import type { Browser, Page } from "playwright-core";
import { ROOT_NAMESPACE, setHealth, startUi, type ControlPlane, type Ref } from "../test/support/index.ts";
import { stabilizer } from "./contenders.ts";
import { QUIET, Session } from "./session.ts";
import { peakMiB, spreadOf, type Spread } from "./usage.ts";
import { inParallel, load, range, type Shape, type Tenant } from "./workloads.ts";

export interface PageFigures {
  /** From the start of the command until a page that was opened at once shows the data. */
  readonly startSeconds: number;
  /** With the data in: from opening the URL until the page has drawn it and has answered a search. The slowest. */
  readonly usableMs: number;
  /** From the server's reply to a Deployment's change of health until the frame that shows it. */
  readonly changeMs: Spread;
  readonly slowestChangeMs: number;
  /** 0 if there was none of 50 ms, which is the shortest that a browser reports. */
  readonly longestTaskMs: number;
  readonly peakMiB: number;
}

/** What differs between the two screens. */
interface Screen {
  readonly fragment: string;
  /** Selects its rows. */
  readonly rows: string;
  /** The text that shows that all is there, and healthy. */
  readonly complete: string;
  /** A Deployment, and the text that finds its row. */
  readonly targets: readonly { readonly deployment: Ref; readonly name: string }[];
}

const LOADS = 5;
const STORM = 500;
const PATIENCE = 600_000;
const ORIGINS = { published: [], live: ["--live"] };

/** It is text, since tsx would add helpers of its own to a function. */
const OBSERVE_TASKS = `
  window.longestTask = 0;
  new PerformanceObserver((list) => {
    for (const { duration } of list.getEntries()) longestTask = Math.max(longestTask, duration);
  }).observe({ type: "longtask", buffered: true });`;

function screenOf(tenants: readonly Tenant[]): Screen {
  const [only] = tenants;
  if (tenants.length > 1 || !only) {
    const targets = tenants.map(({ deployments, namespace }) => ({
      deployment: deployments[0]!,
      name: `${namespace}/`,
    }));
    return { fragment: "", rows: "li.grid-row", complete: `${tenants.length.toLocaleString("en")} Succeeded`, targets };
  }
  return {
    fragment: `#/sync?context=test&kind=RootSync&namespace=${ROOT_NAMESPACE}&name=root-sync`,
    rows: "[role=treeitem]",
    complete: `${only.members.length}/${only.members.length} ready`,
    targets: only.deployments.map((deployment) => ({ deployment, name: `/${deployment.metadata.name} ` })),
  };
}

/** Waits for the frame in which the first such element has this text, and for that frame to be drawn. */
async function drawn(page: Page, selector: string, text: string): Promise<void> {
  const has = ([selector, text]: string[]) => document.querySelector(selector!)?.textContent?.includes(text!);
  await page.waitForFunction(has, [selector, text], { timeout: PATIENCE });
  await page.evaluate(() => new Promise(requestAnimationFrame));
}

async function measureOne(
  { api }: ControlPlane,
  browser: Browser,
  screen: Screen,
  flags: readonly string[],
  samples: number,
): Promise<PageFigures> {
  const { rows, complete, targets } = screen;
  const tasks: number[] = [];
  const startedAt = performance.now();
  const { ui, url } = await startUi([...flags, "--timeout", "0"]);
  /** Opens the screen in a new window, with nothing cached, and keeps its longest task. */
  const visit = async <T>(use: (page: Page, openedAt: number) => Promise<T>): Promise<T> => {
    const page = await browser.newPage({ viewport: { width: 1440, height: 1000 } });
    await page.addInitScript(OBSERVE_TASKS);
    const openedAt = performance.now();
    await page.goto(url + screen.fragment);
    await drawn(page, "main", complete);
    const result = await use(page, openedAt);
    tasks.push(await page.evaluate<number>("longestTask"));
    await page.close();
    return result;
  };

  try {
    const startSeconds = await visit(async () => (performance.now() - startedAt) / 1000);
    const usable: number[] = [];
    for (const { name } of targets.slice(-LOADS)) {
      await visit(async (page, openedAt) => {
        await page.locator("input[type=search]").fill(name);
        await drawn(page, rows, name);
        usable.push(performance.now() - openedAt);
      });
    }

    const changes: number[] = [];
    await visit(async (page) => {
      // An even number leaves everything healthy again.
      for (const n of range(2 * Math.ceil(samples / 2))) {
        // A sick one moves to the top. The first target may be there already.
        const { deployment, name } = targets[1 + (Math.floor(n / 2) % (targets.length - 1))]!;
        await delay(QUIET);
        await setHealth(api, deployment, n % 2 === 0 ? "progressing" : "ready");
        const changedAt = performance.now();
        await (n % 2 === 0 ? drawn(page, rows, name) : drawn(page, "main", complete));
        changes.push(performance.now() - changedAt);
      }
      await storm(page, (health) =>
        inParallel(targets.slice(0, STORM), (each) => setHealth(api, each.deployment, health)),
      );
      await drawn(page, "main", complete);
    });
    return {
      ...{ startSeconds, usableMs: Math.max(...usable), changeMs: spreadOf(changes) },
      ...{ slowestChangeMs: Math.max(...changes), longestTaskMs: Math.max(...tasks), peakMiB: peakMiB(ui) },
    };
  } finally {
    await ui.stop();
  }
}

/** Many Deployments fall ill and recover, while the user scrolls, types and filters. */
async function storm(page: Page, setAll: (health: "progressing" | "ready") => Promise<void>): Promise<void> {
  let over = false;
  const changing = setAll("progressing")
    .then(() => setAll("ready"))
    .finally(() => (over = true));
  const [search, problems] = [page.locator("input[type=search]"), page.locator("input[type=checkbox]")];
  while (!over) {
    for (const pixels of [2000, 40_000, -42_000]) await page.mouse.wheel(0, pixels);
    await search.pressSequentially("team-1");
    await search.clear();
    for (const on of [true, false]) await problems.setChecked(on);
  }
  await changing;
}

/** By origin of the verdicts. A controller publishes them first, and then the command judges live with none running. */
export async function measurePage(
  plane: ControlPlane,
  shape: Shape,
  samples: number,
  progress: (text: string) => void,
): Promise<Record<string, PageFigures>> {
  // Imported here, since the other workloads need no browser.
  const browser = await (await import("../test/support/browser.ts")).launchBrowser();
  try {
    const tenants = await load(plane.api, shape, progress);
    const controller = await Session.start(plane, tenants, stabilizer(samples));
    await controller.coldStart();
    const figures: Record<string, PageFigures> = {};
    for (const [origin, flags] of Object.entries(ORIGINS)) {
      progress(origin);
      const all = ["--kubeconfig", plane.kubeconfig(), ...flags];
      figures[origin] = await measureOne(plane, browser, screenOf(tenants), all, samples).finally(() =>
        controller.stop(),
      );
    }
    return figures;
  } finally {
    await browser.close();
  }
}
