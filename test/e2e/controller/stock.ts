// Runs Config Sync's own `reconciler` and `resource-group`, from the folder that PEER_BIN names.
// That folder also holds the CRDs of the same version.
import { once } from "node:events";
import { mkdirSync, readFileSync, renameSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { Child, temporaryFolder, type ControlPlane, type User } from "../../support/index.ts";

export const PEER_BIN = process.env.PEER_BIN;

/** Both programs send metrics to localhost:4317, and no flag stops that. We take the port, or do not run them. */
export async function absorbMetrics(): Promise<() => void> {
  const listen = async (host: string) => {
    const server = createServer((socket) => socket.destroy()).listen(4317, host);
    await once(server, "listening").catch((error) => {
      if (host !== "::1" || error.code === "EADDRINUSE") throw error;
    });
    return server;
  };
  const servers = await Promise.all(["127.0.0.1", "::1"].map(listen));
  return () => servers.forEach((server) => server.close());
}

/** A folder laid out as git-sync leaves it. */
export class Repository {
  readonly root = temporaryFolder();
  readonly #source = join(this.root, "source");

  push(commit: string, objects: object[]) {
    mkdirSync(join(this.#source, commit), { recursive: true });
    objects.forEach((object, n) => writeFileSync(join(this.#source, commit, `${n}.json`), JSON.stringify(object)));
    symlinkSync(commit, join(this.#source, "next"));
    renameSync(join(this.#source, "next"), join(this.#source, "rev"));
  }
}

function start(plane: ControlPlane, user: User, program: string, flags: Record<string, string>): Child {
  const args = Object.entries(flags).map(([name, value]) => `--${name}=${value}`);
  const env = { KUBECONFIG: plane.kubeconfig({ user }), HOME: temporaryFolder() };
  return new Child(join(PEER_BIN!, program), args, { env });
}

export function startGroupController(plane: ControlPlane, user: User): Child {
  return start(plane, user, "resource-group", { "metrics-addr": "0" });
}

/** It listens on port 8080, so only one can run at a time. */
export function startReconciler(
  plane: ControlPlane,
  user: User,
  name: string,
  { root }: Repository,
  flags: Record<string, string> = {},
): Child {
  // Older versions refuse this flag, and none can print its version.
  const signals = readFileSync(join(PEER_BIN!, "reconciler")).includes("reconciler-signals");
  return start(plane, user, "reconciler", {
    scope: ":root",
    "sync-name": name,
    "reconciler-name": `root-reconciler-${name}`,
    "source-type": "git",
    "source-repo": "https://git.example/fleet",
    "source-branch": "main",
    "source-rev": "HEAD",
    "source-format": "unstructured",
    "status-mode": "enabled",
    "sync-dir": ".",
    "repo-root": root,
    "source-dir": join(root, "source/rev"),
    "hydrated-root": join(root, "hydrated"),
    ...(signals && { "reconciler-signals": root }),
    "filesystem-polling-period": "1s",
    "reconcile-timeout": "8s",
    "api-server-timeout": "30s",
    ...flags,
  });
}
