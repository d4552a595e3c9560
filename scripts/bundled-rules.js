import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parse } from "yaml";

/** An esbuild plugin that embeds the bundled health rules as JSON, without their examples, so no YAML is read at run time. */
export const bundledRulesPlugin = {
  name: "bundled-rules",
  setup(build) {
    build.onLoad({ filter: /kstatus[\\/]bundled[\\/]data\.ts$/ }, ({ path }) => {
      const folder = join(dirname(path), "apis");
      const files = readdirSync(folder).filter((name) => name.endsWith(".yaml"));
      const rules = files.sort().flatMap((name) => parse(readFileSync(join(folder, name), "utf8")).rules);
      return { contents: `export const readRules = () => JSON.parse(${JSON.stringify(JSON.stringify(rules))});` };
    });
  },
};
