// Makes a fresh clone ready to run: installs the dependencies if they are missing or outdated, then builds.
import { statSync } from "node:fs";
import { installDependencies, run } from "./run.js";

const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (modified("node_modules/.package-lock.json") < modified("package-lock.json")) {
  console.error("Installing dependencies…");
  installDependencies();
}
run(process.execPath, ["scripts/build.js"]);
