// Builds the package when npm packs it, links it, or installs it from git.
//
// To install from git, npm clones into a temporary folder and runs a second `npm install` there to get the build's
// dependencies. That one inherits `--global`. So it installs no dependencies, and instead replaces the package's global
// folder with a link to the clone. The first npm then unpacks through the link, and deletes the clone.
import { existsSync, lstatSync, mkdirSync, realpathSync, unlinkSync } from "node:fs";
import { join } from "node:path";
import { installDependencies, run } from "./run.js";

/** Puts back the empty folder that the first npm is about to unpack into. */
function removeGlobalLinkToClone() {
  const { npm_config_global_prefix: prefix, npm_package_name: name } = process.env;
  if (!prefix || !name) return;
  const folder = join(prefix, process.platform === "win32" ? "" : "lib", "node_modules", name);
  if (!existsSync(folder) || !lstatSync(folder).isSymbolicLink() || realpathSync(folder) !== realpathSync(".")) return;
  unlinkSync(folder);
  mkdirSync(folder);
}

// Only the second npm has this variable. The link that `npm install -g .` makes is wanted.
if (process.env._PACOTE_NO_PREPARE_) removeGlobalLinkToClone();
if (!existsSync("node_modules/esbuild")) installDependencies();
run(process.execPath, ["scripts/build.js", "--types"]);
