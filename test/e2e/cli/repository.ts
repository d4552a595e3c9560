import { execFileSync } from "node:child_process";
import { devNull } from "node:os";
import { temporaryFolder } from "../../support/index.ts";

export const env = { GIT_CONFIG_GLOBAL: devNull, GIT_DIR: undefined, GIT_WORK_TREE: undefined };
export const git = (cwd: string, ...args: string[]) =>
  execFileSync("git", ["-c", "user.name=test", "-c", "user.email=test@example.com", ...args], {
    ...{ cwd, encoding: "utf8", stdio: "pipe" },
    env: { ...process.env, ...env },
  }).trim();

/** A repository, and a shallow checkout of its second commit, as a pipeline makes one. */
export function repository() {
  const [origin, cwd] = [temporaryFolder(), temporaryFolder()];
  const commit = (message: string) => {
    git(origin, "commit", "--allow-empty", "-m", message);
    return git(origin, "rev-parse", "HEAD");
  };
  git(origin, "init");
  const [parent, ours] = [commit("parent"), commit("ours")];
  git(cwd, "clone", "--depth", "1", `file://${origin}`, ".");
  return { origin, parent, ours, commit, checkout: { cwd, env } };
}
