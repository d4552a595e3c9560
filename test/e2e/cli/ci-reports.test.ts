// What `wait` leaves for a pipeline: the JUnit report, the outputs, and GitHub's annotations and summary.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { XMLParser } from "fast-xml-parser";
import { expect, test } from "vitest";
import { deployment, setHealth, sha, temporaryFolder } from "../../support/index.ts";
import { useControlPlane } from "../../support/vitest.ts";
import { tenant } from "./fleet.ts";
import { ORIGINS, scene, start } from "./scene.ts";

const plane = useControlPlane();

const HOSTILE = 'KNV2010: 100% <b a="1">&amp; ]]> \x1b[2J\uffff\n::error::forged ##[error]old';

function run(flags: string[], env = {}) {
  const folder = temporaryFolder();
  const [junit, outputs] = [join(folder, "reports", "junit.xml"), join(folder, "outputs")];
  const files = ["--junit", junit, "--outputs", outputs];
  const parser = new XMLParser({ ignoreAttributes: false, attributeNamePrefix: "", isArray: (n) => n === "testcase" });
  return {
    child: start(["wait", "--kubeconfig", plane.kubeconfig(), ...files, ...flags], { env }),
    junit: () => parser.parse(readFileSync(junit, "utf8"), true).testsuites,
    outputs: () => readFileSync(outputs, "utf8"),
  };
}

test("the JUnit report has a test for each sync, and only a success passes", async () => {
  const namespace = await plane.namespace();
  const reasons = { a: "Succeeded", b: "Failed", c: "InProgress" };
  for (const [name, reason] of Object.entries(reasons)) await tenant(plane, reason, { namespace, name });
  await (await tenant(plane, undefined, { namespace, name: "d" })).publish("Blocked", HOSTILE);
  const summary = plane.writeFile("summary.md", "");
  const flags = ["--all", "-n", namespace, "--commit", sha(1), "--blocked-for", "0", "--timeout", "10s"];
  const { child, junit, outputs } = run(flags, { GITHUB_STEP_SUMMARY: summary });
  expect((await child.waitForExit()).code).toBe(3);

  expect(junit()).toMatchObject({ tests: "4", failures: "2", errors: "1", skipped: "0", testsuite: { name: "test" } });
  const [a, b, c, d] = junit().testsuite.testcase;
  expect(a).toEqual({ classname: "test", name: `RepoSync ${namespace}/a`, time: expect.stringMatching(/^[\d.]+$/) });
  expect(b.failure).toMatchObject({ type: "Failed", "#text": expect.stringMatching(/^Failed: [^]*exit code 3/) });
  expect(c.error).toMatchObject({ type: "No answer", "#text": expect.stringContaining("still InProgress") });
  expect(d.failure["#text"]).toContain('100% <b a="1">&amp; ]]> \\u001b[2J ::error::forged');
  expect(outputs()).toBe(`reason=Blocked\ncommit=${sha(1)}\nlast-good=\n`);
  expect(readFileSync(summary, "utf8").match(/^#+ \S+ [\w ]+/gm)).toEqual([
    ...["## ❌ Blocked", "### ❌ Blocked", "### ❌ Failed", "### ❌ No answer"],
  ]);
});

test("a wait that is killed, or cannot start, leaves a report that does not pass", async () => {
  const { namespace } = await tenant(plane, "InProgress");
  const killed = run(["-n", namespace]);
  await killed.child.waitForOutput(/InProgress/);
  await killed.child.stop("SIGKILL");
  expect(killed.junit().testsuite.testcase).toMatchObject([{ error: { message: expect.stringMatching(/stopped/) } }]);

  for (const [flags, cause] of [
    [["--context", "nowhere"], /no context "nowhere"/],
    [["-l", "team=nobody"], /there is no sync/],
  ] as const) {
    const { child, junit, outputs } = run([...flags]);
    expect((await child.waitForExit()).code).toBe(1);
    expect(junit().testsuite.testcase).toMatchObject([{ error: { "#text": expect.stringMatching(cause) } }]);
    expect(outputs()).toBe("reason=Error\ncommit=\nlast-good=\n");
  }
});

test.each(["--junit", "--outputs"])("a file of %s that cannot be written is refused before the wait", async (flag) => {
  const { namespace } = await tenant(plane, "InProgress");
  expect(await run(["-n", namespace, flag, plane.folder]).child.waitForExit()).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(new RegExp(`^error: cannot write the file of ${flag}: EISDIR`)),
  });
});

test("the output commit is one that was judged, by every sync, and is safe as an argument", async () => {
  const namespace = await plane.namespace();
  const [, b] = await Promise.all(["a", "b"].map((name) => tenant(plane, "Succeeded", { namespace, name })));
  const outputsOf = async (...flags: string[]) => {
    const { child, outputs } = run(["-n", namespace, ...flags]);
    await child.waitForExit();
    return outputs();
  };
  const short = sha(1).slice(0, 7);
  expect(await outputsOf("--all", "--commit", short)).toBe(`reason=Succeeded\ncommit=${sha(1)}\nlast-good=${sha(1)}\n`);
  await b!.land(sha(2), "Succeeded");
  expect(await outputsOf("--all")).toBe("reason=Succeeded\ncommit=\nlast-good=\n");
  expect(await outputsOf("b", "--commit", short, "--timeout", "6s")).toBe("reason=NoAnswer\ncommit=\nlast-good=\n");
  for (const commit of ["--force", "1.0\nreason=Succeeded"]) {
    await b!.land(commit, "Failed");
    expect(await outputsOf("b")).toBe("reason=Failed\ncommit=\nlast-good=\n");
  }
});

test.each(ORIGINS)("GitHub gets an annotation for each %s failure, and none for a slow object", async (origin) => {
  const { namespace, reconciler, published, wait } = await scene(plane, origin);
  const objects = ["api", "slow", "web"].map((name) => deployment(namespace, name));
  await reconciler.commit(sha(1), objects, { ready: false });
  for (const object of [objects[0]!, objects[2]!]) await setHealth(plane.api, object, "failed");
  await published("Failed", sha(1), /2 failed/);
  const flags = ["--commit", sha(1), "-o", "json"];
  const { stdout, stderr } = await wait(flags, { env: { GITHUB_ACTIONS: "true" } }).waitForExit();
  const about = `RepoSync ${namespace}/repo-sync at ${sha(1).slice(0, 7)}`;
  expect(stderr.match(/^::.*/gm)?.sort()).toEqual(
    ["api", "web"].map(
      (name) => `::error title=Failed%3A Deployment ${namespace}/${name}::progress deadline exceeded (${about})`,
    ),
  );
  expect(JSON.parse(stdout).clusters).toHaveLength(1);
  expect((await wait(flags).waitForExit()).stderr).not.toContain("::error");
});

test("a sync with no failed object gets one annotation, in which the cluster's text stays text", async () => {
  const { namespace, publish } = await tenant(plane, "Succeeded");
  const annotations = async () => {
    const { child } = run(["-n", namespace, "--blocked-for", "0"], { GITHUB_ACTIONS: "true" });
    return (await child.waitForExit()).stderr.match(/^\s*::.*|##\[/gm);
  };
  expect(await annotations()).toBeNull();
  await publish("Blocked", HOSTILE);
  expect(await annotations()).toEqual([
    expect.stringMatching(/^::error title=Blocked%3A RepoSync [^:,]+::KNV2010: 100%25 <b .*forged ## \[error\]old$/),
  ]);
});
