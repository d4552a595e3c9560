// What package.json leads to, and what the library exports at run time.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { importLibrary, PACKAGE_ROOT } from "../build.ts";

export async function packageFacts(): Promise<string[]> {
  const { name, type, bin, exports } = JSON.parse(readFileSync(join(PACKAGE_ROOT, "package.json"), "utf8"));
  const entryPoints = Object.entries<any>(exports).flatMap(([path, target]) =>
    Object.entries(typeof target === "string" ? { default: target } : target).map(
      ([condition, file]) => `entry point ${path} for ${condition} is ${file}`,
    ),
  );
  const values = Object.entries<any>(await importLibrary()).flatMap(([name, value]) => [
    `exports the ${typeof value} ${name}`,
    ...Object.entries(Object.getOwnPropertyDescriptors(value.prototype ?? {}))
      .filter(([member]) => member !== "constructor")
      .map(([member, { get }]) => `${name} has the ${get ? "property" : "method"} ${member}`),
  ]);
  const programs = Object.entries(bin).map(([program, file]) => `program ${program} is ${file}`);
  return [`name ${name}`, `type ${type}`, ...programs, ...entryPoints, ...values];
}
