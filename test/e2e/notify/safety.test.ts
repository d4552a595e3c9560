// Only the operator's file names addresses, and no secret gets out.
import { expect, onTestFinished, test } from "vitest";
import { Authority, Reconciler, recordOf, runCli, sha } from "../../support/index.ts";
import { Servers } from "../credentials/servers.ts";
import { useHistoryPlane } from "../history/scene.ts";
import { Receiver } from "./receiver.ts";
import { notifyFolder, notifyScene } from "./scene.ts";

const plane = useHistoryPlane();
const TOKEN = "ghp_Zk3vQ9wTn5LmXc7R";
const marks = (url: string, tokenFile: string) => ({
  ...{ name: "marks", type: "gitea", url, tokenFile },
  repositories: ["https://git.example/acme"],
});

test("no repository that a tenant names is marked or called, unless it is under the list", async () => {
  const [host, tenants] = [await Receiver.start(), await Receiver.start()];
  const scene = await notifyScene(plane, "https://bot:hunter2secret@git.example/acme/shop.git");
  const stabilizer = await scene.notifying([marks(host.url, scene.write("token", TOKEN))]);
  const outside = [
    `${tenants.url}/acme/shop`,
    "https://git.example/acme-evil/shop",
    "https://git.example/acme/../evil/shop",
    "https://git.example/acme/%2e%2e/evil",
    "https://git.example/acme/shop/../../../admin/users",
    `https://git.example@127.0.0.1:${tenants.port}/acme/shop`,
  ];
  for (const [index, repo] of outside.entries()) {
    const options = { namespace: scene.namespace, name: `tenant-${index}`, sync: { spec: { git: { repo } } } };
    const reconciler = await Reconciler.create(scene.api, options);
    await reconciler.commit(sha(1), []);
    const record = await scene.api.waitFor(recordOf(reconciler.sync), ({ lastGood }) => lastGood);
    expect(record.notifications?.notices ?? []).toEqual([]);
  }
  await scene.play("Succeeded");
  await scene.settled(sha(1), "Succeeded");
  expect(new Set(host.requests.map(({ path }) => path))).toEqual(
    new Set([`/api/v1/repos/acme/shop/statuses/${sha(1)}`]),
  );
  expect(tenants.requests).toEqual([]);
  expect(JSON.stringify((await scene.record()).versions) + stabilizer.stderr).not.toContain("hunter2");
});

test("a record that a tenant has written reaches no other repository, route or team", async () => {
  const [host, team] = [await Receiver.start(), await Receiver.start()];
  const scene = await notifyScene(plane);
  const bank = { name: "bank", type: "slack", urlFile: scene.write("url", team.url), syncs: { namespaces: ["bank"] } };
  const destinations = [marks(host.url, scene.write("token", TOKEN)), bank];
  const first = await scene.notifying(destinations);
  await scene.play("Succeeded");
  await scene.settled(sha(1), "Succeeded");
  await first.stop();

  const sent = host.requests.length;
  const forged = (id: string, destination: string, repository: string, commit = sha(2)) => ({
    ...{ id, rollout: 1, time: new Date().toISOString(), reason: "Succeeded", commit, repository },
    deliveries: [{ destination, state: "waiting" }],
  });
  const notices = [
    forged("a", "marks", "https://git.example/evil/shop"),
    forged("b", "marks", "https://git.example/acme/shop", "../../../../admin/users"),
    forged("c", "bank", "https://git.example/acme/shop"),
  ];
  await scene.api.patch(scene.ref, { notifications: { notices } });
  await (await scene.record()).until(({ notifications }) => notifications.notices[0].id === "a");
  await scene.notifying(destinations);
  expect((await scene.settled(sha(1), "Succeeded")).map(({ state }) => state)).toEqual([
    "refused",
    "refused",
    "dropped",
  ]);
  expect([host.requests.length, team.requests.length]).toEqual([sent, 0]);
});

test("a redirect is not followed, and a secret that a receiver echoes is in no log or record", async () => {
  const [host, chat, target] = [await Receiver.start(), await Receiver.start(), await Receiver.start()];
  const scene = await notifyScene(plane);
  const urlFile = scene.write("url", `${chat.url}/services/T0AB12/Qw8Er7Ty6Ui5?key=Op4As3Df2Gh1`);
  const destinations = [marks(host.url, scene.write("token", TOKEN)), { name: "chat", type: "slack", urlFile }];
  const stabilizer = await scene.notifying(destinations);
  const echo = ({ path, headers }) => ({
    status: 403,
    body: `${encodeURIComponent(path)} ${headers.authorization} denied`,
  });
  chat.intercept = echo;
  host.intercept = (request) =>
    request.json.state === "failure" ? echo(request) : { status: 307, headers: { location: target.url } };
  await scene.play("Succeeded", "Failed");
  const deliveries = await scene.settled(sha(2), "Failed");

  const answers = deliveries
    .filter(({ state }) => state !== "coalesced")
    .map(({ state, detail }) => `${state} ${detail}`);
  expect(new Set(answers)).toEqual(new Set(["refused 307 Temporary Redirect", "refused 403 Forbidden"]));
  expect(target.requests).toEqual([]);
  await stabilizer.stop();
  expect(stabilizer.logs.filter(({ answer }) => answer?.endsWith("denied"))).toHaveLength(2);
  const everything = stabilizer.stderr + JSON.stringify((await scene.record()).versions);
  expect(everything).not.toMatch(/Zk3vQ9|Qw8Er7|Op4As3/);
});

test("HTTPS_PROXY and a private CA work, and an unknown CA does not", async () => {
  const authority = new Authority();
  const receiver = await Receiver.start(undefined, authority.issue("chat", [], ["chat.test"]));
  const proxies = Object.assign(new Servers(), { port: receiver.port });
  onTestFinished(() => proxies.stop());
  const HTTPS_PROXY = `http://user:proxy-pass@${await proxies.httpProxy()}`;
  const { write, configure } = notifyFolder();
  const caFile = write("ca.pem", authority.cert);
  const chat = { name: "chat", type: "slack", urlFile: write("url", "https://chat.test/hook") };
  const send = async (destination: object, env = {}) => {
    const options = { env: { HTTPS_PROXY, NO_PROXY: "", no_proxy: "", ...env } };
    return (await runCli(["notify", "test", "--notify", configure(destination)], options)).stdout;
  };

  expect(await send(chat)).toMatch(/failed: .*certificate/);
  expect(receiver.requests).toEqual([]);
  expect(await send({ ...chat, caFile })).toContain("delivered: 200 OK");
  expect(await send(chat, { NODE_EXTRA_CA_CERTS: caFile })).toContain("delivered: 200 OK");
  expect(proxies.proxied).toEqual(
    Array(3).fill({ method: "CONNECT", target: "chat.test:443", login: "user:proxy-pass" }),
  );
});
