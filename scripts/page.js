import { readFileSync } from "node:fs";
import { build } from "esbuild";

const FOLDER = "src/web/page";

/** Bundles the web page for browsers. Gives its files by the path that each is served at, and what went into them. */
export async function buildPage() {
  const { outputFiles, metafile } = await build({
    entryPoints: [`${FOLDER}/main.tsx`, `${FOLDER}/styles/main.css`],
    outdir: "page",
    write: false,
    bundle: true,
    format: "esm",
    target: ["chrome123", "firefox120", "safari17.5"],
    minify: true,
    legalComments: "none",
    define: { "process.env.NODE_ENV": '"production"' },
    metafile: true,
    logLevel: "warning",
  });
  const built = (extension) => outputFiles.find(({ path }) => path.endsWith(extension)).text;
  const source = (name) => readFileSync(`${FOLDER}/${name}`, "utf8");
  const files = {
    "/": { type: "text/html", text: source("index.html") },
    "/icon.svg": { type: "image/svg+xml", text: source("icon.svg") },
    "/main.js": { type: "text/javascript", text: built(".js") },
    "/main.css": { type: "text/css", text: built(".css") },
  };
  return { files, inputs: Object.keys(metafile.inputs) };
}
