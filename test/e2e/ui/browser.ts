// A real Chromium on the page. Any error, breach of the content security policy or request to elsewhere fails the test.
import axe from "axe-core";
import type { Browser, BrowserContextOptions, Locator, Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { hasChromium, launchBrowser } from "../../support/browser.ts";
import { PATIENCE, poll } from "../../support/index.ts";

export const browserFound = hasChromium();

/** One browser for the enclosing suite. Gives the function that opens a URL in a window of its own. */
export function useBrowser() {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchBrowser();
  });
  afterAll(() => browser?.close());
  return async (url: string, options: BrowserContextOptions = {}): Promise<Page> => {
    const context = await browser.newContext({ viewport: { width: 1280, height: 900 }, ...options });
    context.setDefaultTimeout(PATIENCE);
    const page = await context.newPage();
    const faults: string[] = [];
    page.on("pageerror", ({ message }) => faults.push(message));
    page.on("dialog", (dialog) => faults.push(dialog.message()));
    // A test may stop the server on purpose.
    page.on("console", (line) => line.text().startsWith("Failed to load resource") || faults.push(line.text()));
    page.on("request", (request) => request.url().startsWith(`${new URL(url).origin}/`) || faults.push(request.url()));
    onTestFinished(async () => {
      await context.close();
      expect(faults).toEqual([]);
    });
    await page.goto(url);
    return page;
  };
}

const plain = (text: string) => text.replace(/\s+/g, " ").trim();

/** The text of each element, as it is now. */
export const textsOf = async (locator: Locator) => (await locator.allTextContents()).map(plain);

/** Waits until an element has this text. */
export async function shows(locator: Locator, text: string | RegExp): Promise<void> {
  try {
    await locator.filter({ hasText: text }).first().waitFor();
  } catch {
    throw new Error(
      `${locator} never showed ${text}. The page has:\n${await locator.page().locator("body").innerText()}`,
    );
  }
}

/** Waits until an element is within the window, which Playwright's own "visible" does not ask. */
export async function inView(locator: Locator): Promise<void> {
  const isWithin = (element: Element) => {
    const { top, bottom } = element.getBoundingClientRect();
    return top >= 0 && bottom <= innerHeight + 1;
  };
  await poll(`${locator} to be in view`, () => locator.evaluate(isWithin));
}

/** Runs axe in light and in dark, and in a wide and a narrow window, which must not scroll sideways. */
export async function expectAccessible(page: Page): Promise<void> {
  await page.evaluate(axe.source);
  const size = page.viewportSize()!;
  for (const [colorScheme, width] of [
    ["dark", 360],
    ["dark", size.width],
    ["light", size.width],
  ] as const) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ ...size, width });
    const found = await page.evaluate(async () => {
      // The list is laid out again in the frames after a resize.
      for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
      const { violations } = await (window as any).axe.run({ preload: false });
      const { scrollWidth, clientWidth } = document.documentElement;
      return [
        ...violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`)),
        ...(scrollWidth > clientWidth ? [`the page is ${scrollWidth} wide`] : []),
      ];
    });
    expect(found, `${colorScheme}, ${width} wide`).toEqual([]);
  }
}
