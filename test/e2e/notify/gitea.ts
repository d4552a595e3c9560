// A real Gitea on loopback, with one user and one repository.
import { writeFileSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { Child, freePort, poll, temporaryFolder } from "../../support/index.ts";

export async function startGitea(program: string) {
  const [folder, port] = [temporaryFolder(), await freePort()];
  const site = `http://127.0.0.1:${port}`;
  const settings = [
    ...[`RUN_USER=${userInfo().username}`, "I_AM_BEING_UNSAFE_RUNNING_AS_ROOT=true", `WORK_PATH=${folder}`],
    ...["[server]", "HTTP_ADDR=127.0.0.1", `HTTP_PORT=${port}`, `ROOT_URL=${site}/`, "DISABLE_SSH=true"],
    ...[
      "OFFLINE_MODE=true",
      "[database]",
      "DB_TYPE=sqlite3",
      "SQLITE_TIMEOUT=30000",
      "[security]",
      "INSTALL_LOCK=true",
    ],
    // It would otherwise ask its makers' server for a newer version.
    ...["[cron.update_checker]", "ENABLED=false"],
  ];
  writeFileSync(join(folder, "app.ini"), settings.join("\n"));
  const gitea = (args: string) =>
    new Child(program, ["-c", join(folder, "app.ini"), "-w", folder, ...args.split(" ")], { env: { HOME: folder } });
  const run = async (args: string) => {
    const { code, stdout, stderr } = await gitea(args).waitForExit();
    if (code !== 0) throw new Error(`gitea ${args}: ${stdout}${stderr}`);
    return stdout.trim().split("\n").at(-1)!;
  };
  await run("migrate");
  await run(
    "admin user create --username acme --email acme@example.com --random-password --must-change-password=false",
  );
  const tokenWith = (scope: string) =>
    run(`admin user generate-access-token -u acme -t ${scope} --scopes ${scope} --raw`);
  const [owner, token] = [await tokenWith("all"), await tokenWith("write:repository")];
  const server = gitea("web");

  async function api(path: string, body?: object): Promise<any> {
    const headers = { authorization: `token ${owner}`, "content-type": "application/json" };
    const reply = await fetch(`${site}/api/v1${path}`, {
      method: body ? "POST" : "GET",
      headers,
      body: JSON.stringify(body),
    });
    if (!reply.ok) throw new Error(`${path}: ${reply.status} ${await reply.text()}`);
    return reply.json();
  }
  await poll("Gitea to answer", () => (server.assertRunning(), api("/version").catch(() => false)));
  await api("/user/repos", { name: "shop", auto_init: true });

  let files = 0;
  return {
    ...{ site, token },
    stop: () => server.stop("SIGKILL"),
    commit: async (): Promise<string> =>
      (await api(`/repos/acme/shop/contents/${++files}`, { content: "" })).commit.sha,
    /** What the commit's page shows. */
    combined: (commit: string) => api(`/repos/acme/shop/commits/${commit}/status`),
    /** Oldest first. */
    states: async (commit: string): Promise<string[]> =>
      (await api(`/repos/acme/shop/statuses/${commit}`)).sort((a, b) => a.id - b.id).map(({ status }) => status),
  };
}
