import { EventEmitter, on } from "node:events";
import { mkdirSync, mkdtempSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { loadRules } from "./load.ts";
import { watchRules } from "./reload.ts";

const KINDS = ["A", "B", "C"];
const ruleFor = (kind: string) => `- { apiVersion: v1, kind: ${kind}, current: "true" }`;

/** A folder laid out as the kubelet mounts a ConfigMap. */
async function mount() {
  const folder = mkdtempSync(join(tmpdir(), "rules-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  let version = 0;
  const update = (text: string) => {
    mkdirSync(join(folder, `..${++version}`));
    writeFileSync(join(folder, `..${version}`, "rules.yaml"), text);
    symlinkSync(`..${version}`, join(folder, "..new"));
    renameSync(join(folder, "..new"), join(folder, "..data"));
  };
  update(ruleFor("A"));
  const file = join(folder, "rules.yaml");
  symlinkSync("..data/rules.yaml", file);
  await loadRules([file]);
  return { file, update };
}

/** Returns a function that waits for the next report: the kind that the new rules name, or the error. */
function watch(file: string) {
  const emitter = new EventEmitter();
  const reports = on(emitter, "report");
  const listener = {
    onRules: (rules) =>
      emitter.emit(
        "report",
        KINDS.find((kind) => rules.has("", kind)),
      ),
    onError: (error) => emitter.emit("report", error.message),
  };
  onTestFinished(watchRules([file], listener, 5));
  return async () => (await reports.next()).value[0];
}

test("without files there are no rules", async () => {
  expect(await loadRules([])).toBeUndefined();
});

test("follows a ConfigMap through a bad version, and an editor's rename", { timeout: 60_000 }, async () => {
  const { file, update } = await mount();
  // This change falls between the load and the watch.
  update(ruleFor("B"));
  const next = watch(file);
  expect(await next()).toBe("B");
  update(ruleFor("C").replace("true", "true &&"));
  expect(await next()).toMatch(/rules\.yaml:1: "current" does not compile/);
  rmSync(file);
  expect(await next()).toMatch(/no such file/);
  writeFileSync(`${file}~`, ruleFor("C"));
  renameSync(`${file}~`, file);
  expect(await next()).toBe("C");
});

test("does not report a file that is rewritten unchanged", { timeout: 60_000 }, async () => {
  const [quiet, clock] = [await mount(), await mount()];
  const [next, nextSeq] = [watch(quiet.file), watch(clock.file)];
  quiet.update(ruleFor("A"));
  // Each reload of the other file takes at least two polls, which the first file gets too.
  for (const kind of ["B", "C", "A", "B"]) {
    clock.update(ruleFor(kind));
    await nextSeq();
  }
  quiet.update(ruleFor("C"));
  expect(await next()).toBe("C");
});
