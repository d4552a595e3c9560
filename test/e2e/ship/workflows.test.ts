// What can be checked of the GitHub workflows without GitHub.
import { cpSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { CHECKOUT } from "../../support/checkout.ts";
import { Child, optionalProgram, temporaryFolder } from "../../support/index.ts";
import { git } from "../cli/repository.ts";
import { EXAMPLES, read } from "./overlays.ts";
import { Job } from "./runner.ts";

const [actionlint, shellcheck] = await Promise.all(["actionlint", "shellcheck"].map((name) => optionalProgram(name)));
const VERSION = JSON.parse(read("package.json")).version;
const CLEAN = { code: 0, stdout: "", stderr: "" };

test.runIf(actionlint && shellcheck)("actionlint accepts the project's workflows and those of the docs", async () => {
  const cwd = temporaryFolder();
  git(cwd, "init");
  cpSync(join(CHECKOUT, ".github"), join(cwd, ".github"), { recursive: true });
  // As a local action, its inputs and outputs are checked against each use.
  mkdirSync(join(cwd, "stabilizer"));
  cpSync(join(CHECKOUT, "action.yml"), join(cwd, "stabilizer/action.yml"));
  for (const [path, text] of Object.entries(EXAMPLES).filter(([path]) => path.startsWith(".github/"))) {
    writeFileSync(join(cwd, path), text.replaceAll(`OWNER/config-sync-stabilizer@v${VERSION}`, "./stabilizer"));
    expect(text).toContain(`@v${VERSION}\n`);
  }
  expect(readdirSync(join(cwd, ".github/workflows"))).toEqual(["came-up.yml", "ci.yml", "promote.yml", "release.yml"]);
  expect(await new Child(actionlint!, ["-shellcheck", shellcheck!], { cwd }).waitForExit()).toMatchObject(CLEAN);
});

test.runIf(shellcheck)("shellcheck accepts the Action's scripts", async () => {
  const cwd = join(CHECKOUT, "action");
  expect(await new Child(shellcheck!, readdirSync(cwd), { cwd }).waitForExit()).toMatchObject(CLEAN);
});

test("a release starts only for the package's version, and with a name for the image", async () => {
  const { run } = parse(read(".github/workflows/release.yml")).jobs.version.steps.at(-1);
  const check = (GITHUB_REF_NAME: string, IMAGE: string) =>
    new Job({ cwd: CHECKOUT }).run(run, { GITHUB_REF_NAME, IMAGE });
  expect(await check(`v${VERSION}`, "registry.example/team/stabilizer")).toEqual({
    code: 0,
    log: "",
    outputs: { version: VERSION, registry: "registry.example" },
  });
  expect(await check("v9.9.9", "registry.example/a")).toMatchObject({
    code: 1,
    log: expect.stringContaining("v9.9.9"),
  });
  expect(await check(`v${VERSION}`, "")).toMatchObject({ code: 1, log: expect.stringContaining("variable IMAGE") });
});
