// A real Chromium, driven by Playwright. It is not in index.ts, since Playwright is slow to load.
import { delimiter } from "node:path";
import { chromium, type Browser } from "playwright-core";
import { executableIn } from "./programs.ts";

const MISSING = "Chromium was not found. Install it (on Debian: apt-get install chromium), or name it in CHROMIUM_BIN.";

/** From CHROMIUM_BIN or PATH. Playwright's own download is never used. */
export function findChromium(env = process.env): string | undefined {
  const path = (env.PATH ?? "").split(delimiter);
  return env.CHROMIUM_BIN || executableIn(path, "chromium") || executableIn(path, "chromium-browser");
}

/** For tests that may be skipped: says so if there is no browser. When CI is set, it throws. */
export function hasChromium(env = process.env, report: (line: string) => void = console.warn): boolean {
  if (findChromium(env)) return true;
  if (env.CI) throw new Error(MISSING);
  report(`Skipped: the tests of the web page. ${MISSING}`);
  return false;
}

/** It can reach loopback, and nothing else. */
export function launchBrowser(): Promise<Browser> {
  const executablePath = findChromium();
  if (!executablePath) throw new Error(MISSING);
  const args = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server", "--disable-quic"];
  // With no graphics card it would emulate one, at the cost of most of a core.
  return chromium.launch({ executablePath, args: [...args, "--disable-gpu"] });
}
