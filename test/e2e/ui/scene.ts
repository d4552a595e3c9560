import type { Page } from "playwright-core";
import { onTestFinished } from "vitest";
import { startUi, type CliOptions } from "../../support/index.ts";

/** A `stabilizer ui` that ends with the test. */
export async function serve(flags: string[], options?: CliOptions) {
  const started = await startUi(["--timeout", "80s", ...flags], options);
  onTestFinished(() => void started.ui.stop("SIGKILL"));
  return started;
}

/** The query that names the RepoSync of a namespace. */
export const repoSync = (namespace: string, context = "test") =>
  `context=${context}&kind=RepoSync&namespace=${namespace}&name=repo-sync`;

export const short = (commit: string) => commit.slice(0, 7);

export const heading = (page: Page) => page.getByRole("heading", { level: 1 });
export const connection = (page: Page) => page.getByRole("banner").getByRole("status");
export const verdict = (page: Page) => page.getByRole("region", { name: "Verdict" });
export const fleetRows = (page: Page) => page.getByRole("list", { name: "Syncs" }).getByRole("listitem");
export const treeRows = (page: Page) => page.getByRole("treeitem");
export const details = (page: Page) => page.getByRole("region", { name: "Details" });
