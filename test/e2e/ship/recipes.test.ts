// The scripts of the recipes for GitLab CI and Cloud Build, against a real API server.
import { readFileSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { Child, findProgram, sha, temporaryFolder } from "../../support/index.ts";
import { BINARY } from "../../support/stabilizer.ts";
import { useControlPlane } from "../../support/vitest.ts";
import { tenant } from "../cli/fleet.ts";
import { env as gitEnv, repository } from "../cli/repository.ts";
import { EXAMPLES, read } from "./overlays.ts";

const plane = useControlPlane();
const VERSION = JSON.parse(read("package.json")).version;

/** A machine on which `npm install` puts this build on PATH. The package's own tests cover the real install. */
async function machine(variables: NodeJS.ProcessEnv, cwd = temporaryFolder()) {
  const bin = temporaryFolder();
  const program = (name: string, script: string) =>
    writeFileSync(join(bin, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  program(
    "npm",
    `case "$*" in "install --global git+https://"*"#v${VERSION}") ln -s '${BINARY}' '${bin}/stabilizer';; *) exit 9;; esac`,
  );
  const PATH = [bin, dirname(process.execPath), dirname(await findProgram("kubectl")), process.env.PATH].join(
    delimiter,
  );
  const env = { ...gitEnv, PATH, HOME: bin, GITHUB_ACTIONS: undefined, GITHUB_STEP_SUMMARY: undefined, ...variables };
  return { program, run: (script: string) => new Child("bash", ["-ec", script], { cwd, env }).waitForExit() };
}

test("the GitLab job fails with its commit, and leaves the report that it declares", async () => {
  const { variables, script, artifacts } = parse(EXAMPLES[".gitlab-ci.yml"]!)["came-up"];
  const { origin, ours, checkout } = repository();
  const { namespace, land } = await tenant(plane, "Succeeded", { repo: `file://${origin}` });
  await land(ours, "Failed");
  const KUBECONFIG = plane.kubeconfig({ context: variables.KUBE_CONTEXT });
  const { run } = await machine({ ...variables, KUBECONFIG, CI_COMMIT_SHA: ours }, checkout.cwd);
  expect(await run(script.join("\n"))).toMatchObject({ code: 2, stdout: expect.stringMatching(/^Failed: /) });
  expect(readFileSync(join(checkout.cwd, artifacts.reports.junit), "utf8")).toMatch(
    new RegExp(`<testcase [^>]*${namespace}/repo-sync[^>]*>\\s*<failure`),
  );
});

test("the Cloud Build steps wait with a token, in an image that lacks GKE's credential plugin", async () => {
  const { substitutions, steps } = parse(EXAMPLES["cloudbuild.yaml"]!);
  await tenant(plane, "Succeeded", { repo: substitutions._REPOSITORY });
  const exec = { apiVersion: "client.authentication.k8s.io/v1beta1", command: "gke-gcloud-auth-plugin" };
  const fromGcloud = plane.kubeconfig({ context: "gke_shop_europe-west1_production", credentials: { exec } });
  const KUBECONFIG = join(temporaryFolder(), "kubeconfig");
  const { program, run } = await machine({ ...substitutions, KUBECONFIG, PROJECT_ID: "shop", COMMIT_SHA: sha(1) });
  program(
    "gcloud",
    `case $1 in container) cp '${fromGcloud}' "$KUBECONFIG";; auth) echo ${plane.users.stabilizer.token};; esac`,
  );
  expect(await run(steps[0].script)).toMatchObject({ code: 0 });
  expect(await run(steps[1].script)).toMatchObject({ code: 0, stdout: expect.stringMatching(/^Succeeded: /) });
});
