// Finds the programs that tests run, and installs them into a cache outside the checkout when they are missing.
import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { accessSync, constants, existsSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { promisify } from "node:util";
import { ENVTEST_VERSION, installRelease, pinnedRelease, type Release } from "./envtest.ts";

/** The conda-forge package of each program whose package has another name. */
const PACKAGES: Record<string, string> = {
  "kube-apiserver": "kubernetes-server=1.34",
  "kube-controller-manager": "kubernetes-server=1.34",
  kubectl: "kubernetes-client=1.34",
};
/** For a package that has no executable, the file that stands for it, under /usr or in its conda prefix. */
const FILES: Record<string, string> = { "bash-completion": "share/bash-completion/bash_completion" };
const IN_ENVTEST = ["etcd", "kube-apiserver", "kubectl"];

export interface Lookup {
  /** The conda-forge package, if it is not named after the program. */
  condaPackage?: string;
  env?: NodeJS.ProcessEnv;
  release?: Release;
  report?: (line: string) => void;
}

export function executableIn(folders: (string | undefined)[], name: string): string | undefined {
  return folders
    .flatMap((folder) => (folder ? [resolve(folder, name)] : []))
    .find((path) => {
      try {
        accessSync(path, constants.X_OK);
        return true;
      } catch {
        return false;
      }
    });
}

/** Installs into a private folder and publishes it with one symlink, so concurrent callers never see half of it. */
async function publish(link: string, install: (prefix: string) => Promise<unknown>) {
  const prefix = `${link}.${randomUUID().slice(0, 8)}`;
  try {
    await install(prefix);
    if (!existsSync(link)) rmSync(link, { force: true }); // Dangling, after someone cleaned half of the cache.
    symlinkSync(prefix, link);
  } catch (error) {
    rmSync(prefix, { recursive: true, force: true });
    if (!existsSync(link)) throw error;
  }
}

/** The path of a program: from KUBEBUILDER_ASSETS, PATH, the cache, conda-forge, and last the envtest release. */
export async function findProgram(name: string, lookup: Lookup = {}): Promise<string> {
  const { env = process.env, release = pinnedRelease(), report = (line) => console.error(line) } = lookup;
  const condaPackage = lookup.condaPackage ?? PACKAGES[name] ?? name;
  const cache = resolve(
    env.STABILIZER_TEST_CACHE || join(env.XDG_CACHE_HOME || join(homedir(), ".cache"), "config-sync-stabilizer"),
  );
  const fromConda = join(cache, condaPackage.replace(/[^\w.]+/g, "-"));
  const fromEnvtest = join(cache, `envtest-${ENVTEST_VERSION}`);
  const path = (env.PATH ?? "").split(delimiter);
  const file = FILES[name];
  const search = () =>
    file
      ? [join("/usr", file), join(fromConda, file)].find((each) => existsSync(each))
      : executableIn([env.KUBEBUILDER_ASSETS, ...path, join(fromConda, "bin"), join(fromEnvtest, "bin")], name);

  const failures: string[] = [];
  async function attempt(source: string, link: string, install: (prefix: string) => Promise<unknown>) {
    if (search()) return;
    report(`Installing ${name} from ${source} into ${cache} (once)…`);
    mkdirSync(cache, { recursive: true });
    await publish(link, install).then(
      () => report(`Installed ${name}.`),
      (error) => failures.push(`${source}: ${(error.stderr || error.message).trim().split("\n").at(-1)}`),
    );
  }

  for (const tool of ["micromamba", "mamba", "conda"]) {
    const program = executableIn(path, tool);
    if (!program) continue;
    await attempt(`conda-forge with ${tool}`, fromConda, (prefix) => {
      const args = ["create", "-q", "-y", "-p", prefix, "--override-channels", "-c", "conda-forge", condaPackage];
      return promisify(execFile)(program, args, { env, maxBuffer: 2 ** 26 });
    });
  }
  if (release && IN_ENVTEST.includes(name)) {
    await attempt("the envtest release", fromEnvtest, (prefix) => installRelease(release, prefix, report));
  }

  const found = search();
  if (found) return found;
  const tried = failures.length > 0 ? ` (${failures.join("; ")})` : "";
  throw new Error(
    `${name} was not found${tried}. Put it on PATH or in the folder that KUBEBUILDER_ASSETS names, ` +
      `or install micromamba, which fetches ${condaPackage} from conda-forge.`,
  );
}

/** As `findProgram`, for a test that may be skipped: says why and gives undefined. When CI is set, it throws. */
export async function optionalProgram(name: string, lookup: Lookup = {}): Promise<string | undefined> {
  try {
    return await findProgram(name, lookup);
  } catch (error) {
    if ((lookup.env ?? process.env).CI) throw error;
    (lookup.report ?? console.warn)(`Skipped: ${(error as Error).message}`);
    return undefined;
  }
}
