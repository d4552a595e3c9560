// `--repo`: which syncs read from a repository, however each spells its address.
import { repositoryOf, withoutCredentials } from "../../configsync/sync-state.ts";
import type { SyncResource } from "../../configsync/sync.ts";
import { isSameRepository, parseRepository } from "../../notify/repository.ts";
import { UserError } from "../../util/errors.ts";
import { git } from "../git.ts";

/** Replaces `.` with the address of the checkout's remote. No result holds a password, so all may be printed. */
export function resolveRepositories(given: readonly string[]): Promise<string[]> {
  return Promise.all(given.map(async (each) => withoutCredentials(each === "." ? await remoteOfCheckout() : each)));
}

export function readsFrom(sync: SyncResource, repositories: readonly string[]): boolean {
  const address = repositoryOf(sync);
  return address !== "" && repositories.some((each) => isSameAddress(each, address));
}

function isSameAddress(a: string, b: string): boolean {
  const [one, other] = [parseRepository(a), parseRepository(b)];
  const bare = (address: string): string => address.replace(/^oci:\/\/|(\.git)?\/*$/g, "");
  return one && other ? isSameRepository(one, other) : bare(a) === bare(b);
}

async function remoteOfCheckout(): Promise<string> {
  const { code, stdout, stderr } = await git(["remote"]);
  if (code === "ENOENT") throw new UserError("--repo . needs git, which is not on PATH; install it, or pass the URL");
  if (code !== 0) {
    throw new UserError(`--repo . needs a git checkout (${stderr.split("\n")[0]}); run it in the synced repository`);
  }
  const remotes = stdout.split("\n").filter(Boolean);
  const remote = remotes.length === 1 ? remotes[0] : remotes.find((name) => name === "origin");
  const url = remote && (await git(["remote", "get-url", "--", remote])).stdout.trim();
  if (!url) throw new UserError("--repo . needs a remote named origin in this checkout; pass the URL instead");
  return url;
}
