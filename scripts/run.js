import { spawnSync } from "node:child_process";

/** Runs a program with its output on stderr, and exits if it fails. */
export function run(command, args, options) {
  const { status } = spawnSync(command, args, { stdio: ["ignore", 2, 2], ...options });
  if (status !== 0) process.exit(status ?? 1);
}

/** Installs the locked dependencies in this folder, whatever settings an npm that runs us has left in the environment. */
export function installDependencies() {
  const here = ["--global=false", "--location=project", "--no-dry-run"];
  run("npm", ["ci", "--ignore-scripts", "--include=dev", "--include=optional", "--no-audit", "--no-fund", ...here], {
    shell: process.platform === "win32",
  });
}
