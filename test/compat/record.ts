// Records a release: npx tsx test/compat/record.ts DIST_FOLDER VERSION
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { Recording, VERSION } from "./recordings.ts";

function refuse(message: string): never {
  console.error(message);
  process.exit(1);
}

const [dist = "", version = ""] = process.argv.slice(2);
const binary = resolve(dist, "stabilizer.js");
const recording = new Recording(version);
if (!VERSION.test(version)) refuse("Usage: npx tsx test/compat/record.ts DIST_FOLDER VERSION");
if (!existsSync(binary)) refuse(`There is no ${binary}. Run npm run build in a checkout of the release.`);
if (existsSync(recording.path()))
  refuse(`${version} is recorded already. To record it again, remove its folder first.`);

// test/support reads the variable when it is loaded.
process.env.STABILIZER_BIN = binary;
const { recordRelease } = await import("./record-release.ts");
await recordRelease(recording);
console.error(`Recorded ${recording.path()}`);
