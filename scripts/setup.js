// Makes a fresh clone ready to run: installs the dependencies if they are missing or outdated, then builds.
import { spawnSync } from "node:child_process";
import { statSync } from "node:fs";

const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

function run(command, args, options) {
  const { status } = spawnSync(command, args, { stdio: ["ignore", 2, 2], ...options });
  if (status !== 0) process.exit(status ?? 1);
}

if (modified("node_modules/.package-lock.json") < modified("package-lock.json")) {
  console.error("Installing dependencies…");
  run("npm", ["ci", "--ignore-scripts", "--include=dev"], { shell: process.platform === "win32" });
}
run(process.execPath, ["scripts/build.js"]);
