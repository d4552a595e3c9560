// Installs the package as a user does, outside the checkout, and uses each thing that it ships.
import { cpSync, existsSync, readdirSync, readFileSync, realpathSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { Child, configMap, Reconciler, removeFolder, temporaryFolder } from "../support/index.ts";
import { CHECKOUT, copyOfCheckout } from "../support/checkout.ts";
import { useControlPlane } from "../support/vitest.ts";

/** An install from git fetches the development dependencies and builds. */
const INSTALL_TIME = 900_000;

// The installed programs find `node` on PATH, and it must be the one that runs this test.
const env = {
  PATH: `${dirname(process.execPath)}${delimiter}${process.env.PATH}`,
  ...Object.fromEntries(
    Object.keys(process.env)
      .filter((name) => name.startsWith("GIT_"))
      .map((name) => [name, undefined]),
  ),
};

const plane = useControlPlane();
const folders: string[] = [];
afterAll(() => folders.forEach(removeFolder));

function newFolder(): string {
  folders.push(temporaryFolder());
  return folders.at(-1)!;
}

async function run(cwd: string, program: string, ...args: string[]): Promise<string> {
  const { code, stdout, stderr } = await new Child(program, args, { cwd, env }).waitForExit(INSTALL_TIME);
  expect(code, `${program} ${args.join(" ")}\n${stdout}${stderr}`).toBe(0);
  return stdout;
}

async function gitUrlOfCopy(): Promise<string> {
  const copy = copyOfCheckout(newFolder());
  const settings = ["user.name=test", "user.email=test@example.com", "commit.gpgsign=false"].flatMap((pair) => [
    "-c",
    pair,
  ]);
  for (const args of [["init"], ["add", "."], ["commit", "-m", "Copy"]]) await run(copy, "git", ...settings, ...args);
  return `git+${pathToFileURL(copy)}`;
}

const SOURCES = {
  "npm pack": async () => {
    const copy = copyOfCheckout(newFolder());
    symlinkSync(join(CHECKOUT, "node_modules"), join(copy, "node_modules"));
    const destination = newFolder();
    await run(copy, "npm", "pack", "--pack-destination", destination);
    return join(destination, readdirSync(destination)[0]!);
  },
  "a git URL": gitUrlOfCopy,
};

describe.for(Object.entries(SOURCES))("installed from %s", ([, source]) => {
  let project: string;
  const bin = (name: string) => join(project, "node_modules", ".bin", name);

  beforeAll(async () => {
    project = newFolder();
    writeFileSync(join(project, "package.json"), JSON.stringify({ private: true, type: "module" }));
    await run(project, "npm", "install", "--prefer-offline", "--no-audit", "--no-fund", await source());
  }, INSTALL_TIME);

  test("brings no other package and no source, and exports three names", async () => {
    const modules = join(project, "node_modules");
    expect(readdirSync(modules).filter((name) => !name.startsWith("."))).toEqual(["config-sync-stabilizer"]);
    const has = (name: string) => existsSync(join(modules, "config-sync-stabilizer", name));
    expect(["LICENSE", "dist/THIRD-PARTY-NOTICES.txt", "docs/library.md", "src", "test"].map(has)).toEqual([
      true,
      true,
      true,
      false,
      false,
    ]);
    for (const library of ['await import("config-sync-stabilizer")', 'require("config-sync-stabilizer")']) {
      const names = await run(project, "node", "-e", `(async () => console.log(Object.keys(${library}).join()))()`);
      expect(names).toBe("InventoryClient,computeStatus,connect\n");
    }
  });

  test("the library type-checks and writes an inventory, which the binary judges", async ({ onTestFinished }) => {
    cpSync(new URL("consumer.ts", import.meta.url), join(project, "consumer.ts"));
    const strictness = {
      strict: true,
      exactOptionalPropertyTypes: true,
      skipLibCheck: false,
      types: [],
      lib: ["ES2020"],
    };
    const compilerOptions = { ...strictness, target: "ES2022", module: "NodeNext" };
    writeFileSync(join(project, "tsconfig.json"), JSON.stringify({ compilerOptions, files: ["consumer.ts"] }));
    await run(project, "node", join(CHECKOUT, "node_modules/typescript/bin/tsc"));

    const namespace = await plane.namespace();
    // In YAML, as kubectl saves it: the parser is loaded on demand, which only a bundle can get wrong.
    const kubeconfig = plane.writeFile(
      `${namespace}.yaml`,
      stringify(JSON.parse(readFileSync(plane.kubeconfig(), "utf8"))),
    );
    const reconciler = await Reconciler.create(plane.api, { namespace });
    await reconciler.startCommit("c2");
    await plane.api.create(configMap(namespace, "settings"));
    const script =
      'import("./consumer.js").then(({ main }) => main(...process.argv.slice(1))).then(JSON.stringify).then(console.log)';
    const printed = await run(project, "node", "-e", script, kubeconfig, namespace);
    expect(JSON.parse(printed)).toEqual({
      actuation: "Succeeded",
      generation: 1,
      names: ["settings"],
      status: "InProgress",
    });
    await reconciler.finishSync();

    const controller = new Child(bin("stabilizer"), ["run", "--kubeconfig", kubeconfig, "--namespace", namespace], {
      cwd: project,
      env,
    });
    onTestFinished(async () => void (await controller.stop("SIGKILL")));
    await controller.waitForOutput(/started/);
    await (await reconciler.record()).until("Succeeded", { commit: "c2" });
    expect(await controller.stop()).toMatchObject({ code: 0 });
    const cleaned = await run(project, bin("kubectl-stabilizer"), "clean", "--kubeconfig", kubeconfig, "-n", namespace);
    expect(cleaned).toContain(`RepoSync ${namespace}/repo-sync: removed the Stabilizing condition`);
  });
});

describe("installed globally", () => {
  const QUIET = ["--prefer-offline", "--no-audit", "--no-fund"];
  const { version } = JSON.parse(readFileSync(join(CHECKOUT, "package.json"), "utf8"));

  /** Installs into a prefix of its own, checks both commands, and gives the folder of the package. */
  async function installWith(major: number, source: string): Promise<string> {
    const [tools, prefix] = [newFolder(), newFolder()];
    await run(tools, "npm", "install", "--prefix", tools, ...QUIET, `npm@${major}`);
    const npm = join(tools, "node_modules/npm/bin/npm-cli.js");
    await run(prefix, "node", npm, "install", "--global", "--prefix", prefix, ...QUIET, source);
    for (const command of ["stabilizer", "kubectl-stabilizer"]) {
      expect(await run(prefix, join(prefix, "bin", command), "--version")).toBe(`${version}\n`);
    }
    expect(readdirSync(join(prefix, "lib/node_modules"))).toEqual(["config-sync-stabilizer"]);
    return join(prefix, "lib/node_modules/config-sync-stabilizer");
  }

  test.for([10, 11])("from a git URL, by npm %i", { timeout: INSTALL_TIME }, async (major) => {
    const installed = await installWith(major, await gitUrlOfCopy());
    expect(readdirSync(installed).sort().join(" ")).toBe("LICENSE README.md dist docs manifests package.json");
  });

  test("from a fresh clone, which stays linked", { timeout: INSTALL_TIME }, async () => {
    const clone = copyOfCheckout(newFolder());
    expect(realpathSync(await installWith(11, clone))).toBe(realpathSync(clone));
  });
});
