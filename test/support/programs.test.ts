import { createHash } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { create } from "tar";
import { expect, onTestFinished, test } from "vitest";
import { findProgram, optionalProgram, temporaryFolder } from "./index.ts";

function writeProgram(path, script) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, script, { mode: 0o755 });
  return path;
}

/** A machine with nothing on PATH, and a local server in place of the release's host. */
async function bareMachine() {
  const folder = temporaryFolder();
  for (const name of ["etcd", "kube-apiserver"]) writeProgram(join(folder, "controller-tools/envtest", name), name);
  const archive = create({ cwd: folder, gzip: true, sync: true }, ["controller-tools"]).read();
  const downloads = [];
  const server = createServer((request, response) => (downloads.push(request.url), response.end(archive)));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const sha512 = createHash("sha512").update(archive).digest("hex");
  const lines = [];
  const lookup = {
    env: { PATH: join(folder, "bin"), STABILIZER_TEST_CACHE: join(folder, "cache") } as NodeJS.ProcessEnv,
    release: { url: `http://127.0.0.1:${server.address().port}/envtest.tar.gz`, sha512 },
    report: (line) => lines.push(line),
  };
  return { folder, lookup, downloads, lines };
}

test("KUBEBUILDER_ASSETS comes before PATH, and PATH before any download", async () => {
  const { folder, lookup, downloads } = await bareMachine();
  const onPath = writeProgram(join(folder, "bin/etcd"), "");
  expect(await findProgram("etcd", lookup)).toBe(onPath);
  const asset = writeProgram(join(folder, "assets/etcd"), "");
  lookup.env.KUBEBUILDER_ASSETS = dirname(asset);
  expect(await findProgram("etcd", lookup)).toBe(asset);
  expect(downloads).toEqual([]);
});

test("the release is the fallback when conda fails, and is downloaded once", async () => {
  const { folder, lookup, downloads, lines } = await bareMachine();
  writeProgram(join(folder, "bin/conda"), "#!/bin/sh\nexit 1");
  expect(readFileSync(await findProgram("etcd", lookup), "utf8")).toBe("etcd");
  expect(readFileSync(await findProgram("kube-apiserver", lookup), "utf8")).toBe("kube-apiserver");
  expect(downloads).toHaveLength(1);
  expect(lines.join("\n")).toMatch(/from conda-forge with conda.*\n.*from the envtest release/);
});

test("concurrent callers end with one whole copy", async () => {
  const { folder, lookup } = await bareMachine();
  const paths = await Promise.all([1, 2, 3].map(() => findProgram("etcd", lookup)));
  expect(paths.map((path) => readFileSync(path, "utf8"))).toEqual(["etcd", "etcd", "etcd"]);
  expect(readdirSync(join(folder, "cache"))).toHaveLength(2); // The copy, and the link to it.
});

test("an archive with another hash is refused, and nothing of it is kept", async () => {
  const { folder, lookup } = await bareMachine();
  lookup.release.sha512 = "0".repeat(128);
  await expect(findProgram("etcd", lookup)).rejects.toThrow(/pinned SHA-512.*KUBEBUILDER_ASSETS.*install micromamba/);
  expect(readdirSync(join(folder, "cache"))).toEqual([]);
});

test("a missing optional program is a skip, but a failure in CI", async () => {
  const { lookup, lines } = await bareMachine();
  expect(await optionalProgram("kube-controller-manager", lookup)).toBeUndefined();
  expect(lines).toEqual([expect.stringContaining("Skipped: kube-controller-manager was not found")]);
  lookup.env.CI = "true";
  await expect(optionalProgram("kube-controller-manager", lookup)).rejects.toThrow("kubernetes-server");
});
