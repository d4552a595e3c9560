import { expect, test } from "vitest";
import { groupWith, reference, syncWith } from "../../../test/unit/fixtures.ts";
import { sourceOf } from "../../configsync/sync-state.ts";
import { serialize } from "../../engine/report/document.ts";
import { publishedReport } from "../../engine/report/published.ts";
import { problemsOf } from "../../engine/report/sync-report.ts";
import { parseSummary } from "../../stabilizing/message.ts";
import { paragraph, PIPE } from "../terminal/terminal.ts";

test("a message is split only at the objects of the inventory", () => {
  const message = "0/2 ready. Deployment shop/a: bad. Error code: 7. Deployment shop/b: 1/2 ready";
  const { headline, causes } = parseSummary(message, [reference("a"), reference("b")]);
  expect([headline, ...causes.values()]).toEqual(["0/2 ready", "bad. Error code: 7", "1/2 ready"]);
});

test("a group's record of an object counts only where the condition does not name all that is in the way", () => {
  const resources = [reference("a"), reference("b")];
  const group = groupWith({ resources }, { resourceStatuses: [{ ...reference("b"), status: "InProgress" }] });
  const problems = (counts: string) => {
    const message = `${counts}. Deployment shop/a: bad [generation 1]`;
    const sync = syncWith({ conditions: [{ type: "Stabilizing", reason: "Failed", message }] });
    return problemsOf(publishedReport({ ...sync, sync, group }).objects()).map(({ name }) => name);
  };
  expect([problems("1/2 ready"), problems("0/2 ready")]).toEqual([["a"], ["a", "b"]]);
});

test.each([
  [{ git: { repo: "https://me:token@git.example/r/", dir: "./a/", revision: "v1" } }, "https://git.example/r/a@v1"],
  [{ git: { repo: "git@git.example:r", dir: ".", revision: "HEAD", branch: "main" } }, "git@git.example:r@main"],
  [{ sourceType: "oci", oci: { image: "oci.example/r:1", dir: "a" } }, "oci.example/r:1/a"],
  [{ sourceType: "helm", helm: { repo: "oci://charts.example", chart: "c" } }, "oci://charts.example/c:latest"],
])("the source %j reads %s", (spec, text) => {
  expect(sourceOf({ ...syncWith({}), spec })).toBe(text);
});

test("a CI system finds no command in text or JSON", async () => {
  const error = "::add-mask::x ###[error]y ##vso[task.complete]z";
  const json = await serialize([{ context: "c", error, syncs: [] }], "json");
  for (const output of [json, ...paragraph(PIPE, error)]) expect(output).not.toMatch(/^\s*::|##\w*\[/m);
  expect(JSON.parse(json).clusters[0].error).toBe(error);
});
