// GitHub and GitLab, on loopback servers that keep to their documentation.
import { generateKeyPairSync } from "node:crypto";
import { expect, test } from "vitest";
import { sha } from "../../support/index.ts";
import { useHistoryPlane } from "../history/scene.ts";
import { gitHub, operationOf } from "./github.ts";
import { Receiver } from "./receiver.ts";
import { notifyScene } from "./scene.ts";
import { gitLab } from "./services.ts";

const plane = useHistoryPlane();
const marks = (type: string, url: string, login: object) => ({
  ...{ name: "marks", type, url, ...login },
  repositories: ["https://git.example/acme/"],
});
const statusesAt = ({ taken }: Receiver) =>
  taken.flatMap(({ path, json }) => (json.state && json.state !== "pending" ? [[path, json.state]] : []));

test("the check against GitHub's description refuses a wrong route, state or field", () => {
  const path = `/repos/acme/shop/statuses/${sha(1)}`;
  expect(operationOf({ method: "POST", path, json: { state: "success" } })).toBe("repos/create-commit-status");
  for (const wrong of [{ json: { state: "failed" } }, { json: { state: "success", name: "" } }, { path: "/repos/x" }]) {
    expect(() => operationOf({ method: "POST", path, json: { state: "success" }, ...wrong })).toThrow();
  }
});

test("GitHub gets valid statuses, through a rate limit and a token that is rotated after it has expired", async () => {
  const tokens = new Set(["ghp_first"]);
  const receiver = await Receiver.start(gitHub(tokens));
  const scene = await notifyScene(plane);
  await scene.notifying([marks("github", receiver.url, { tokenFile: scene.write("token", "ghp_first") })]);
  const limited = { status: 403, headers: { "retry-after": "3" }, body: { message: "secondary rate limit" } };
  receiver.intercept = () => (receiver.requests.length === 1 ? limited : undefined);
  await scene.land(sha(1), "InProgress");
  await scene.settled(sha(1), "InProgress");
  expect(receiver.requests[1]!.at - receiver.requests[0]!.at).toBeGreaterThan(2990);

  tokens.clear();
  tokens.add("ghp_second");
  await scene.reconciler.startCommit(sha(2));
  await scene.reconciler.failSource(`bad 💥 file ${"x".repeat(500)}`);
  await receiver.until(() => receiver.requests.some(({ status }) => status === 401));
  scene.write("token", "ghp_second");
  await scene.settled(sha(2), "Blocked");
  expect(statusesAt(receiver)).toEqual([
    [`/repos/acme/shop/statuses/${sha(1)}`, "error"],
    [`/repos/acme/shop/statuses/${sha(2)}`, "failure"],
  ]);
  expect(receiver.taken.at(-1)!.json.description).toMatch(/^Blocked: .*bad \ufffd file/);
});

test("a GitHub App gets one token for many statuses, and another when that is revoked", async () => {
  const { publicKey, privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const tokens = new Set<string>();
  const receiver = await Receiver.start(gitHub(tokens, publicKey));
  const scene = await notifyScene(plane);
  const privateKeyFile = scene.write("key", privateKey.export({ type: "pkcs1", format: "pem" }).toString());
  const stabilizer = await scene.notifying([marks("github", receiver.url, { app: { id: 1234, privateKeyFile } })]);
  const issued = () => receiver.taken.filter(({ path }) => path.endsWith("access_tokens")).map(({ json }) => json);

  await scene.play("Succeeded", "Blocked");
  await scene.settled(sha(2), "Blocked");
  expect(issued()).toEqual([{ permissions: { statuses: "write" } }]);
  tokens.clear();
  await scene.land(sha(3), "Succeeded");
  await scene.settled(sha(3), "Succeeded");
  expect(issued()).toHaveLength(2);
  expect(statusesAt(receiver).map(([, state]) => state)).toEqual(["success", "failure", "success"]);
  expect(stabilizer.stderr).not.toMatch(/ghs_|eyJ|PRIVATE KEY/);
});

test("GitLab takes each mark, through its lock and its refusal of a second pending", async () => {
  // An earlier process has sent this, and died before it could record that.
  const states = new Map([[sha(1), "pending"]]);
  const receiver = await Receiver.start(gitLab("glpat-secret", "acme/team/shop", states));
  const scene = await notifyScene(plane, "ssh://git@git.example:2222/acme/team/shop.git");
  await scene.notifying([marks("gitlab", receiver.url, { tokenFile: scene.write("token", "glpat-secret") })]);
  await scene.land(sha(1), "InProgress");
  await scene.settled(sha(1), "InProgress");

  const locked = { status: 409, body: { message: "Another update to this commit status is in progress" } };
  receiver.intercept = () => ((receiver.intercept = undefined), locked);
  await scene.land(sha(2), "Failed");
  await scene.land(sha(3), "Succeeded");
  const deliveries = await scene.settled(sha(3), "Succeeded");
  expect([...states.values()]).toEqual(["canceled", "failed", "success"]);
  expect(receiver.requests.map(({ status }) => status)).toEqual(expect.arrayContaining([400, 409]));
  expect(deliveries.filter(({ state }) => state === "refused")).toEqual([]);
});
