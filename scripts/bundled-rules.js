/** An esbuild plugin that embeds the bundled health rules. */
export const bundledRulesPlugin = { name: "bundled-rules", setup() {} };
