import { build } from "esbuild";
import { bundledRulesPlugin } from "../../scripts/bundled-rules.js";

/** A TypeScript loader names each closure as it is made, and resolves each import as it is used. A bundle does neither. */
export async function bundle(entry: string, outfile: string): Promise<string> {
  const options = { bundle: true, platform: "node", target: "node20.19", logLevel: "error" } as const;
  await build({ ...options, entryPoints: [entry], outfile, plugins: [bundledRulesPlugin] });
  return outfile;
}
