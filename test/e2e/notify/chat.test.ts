// Slack, Teams and Google Chat, on loopback servers that keep to their documentation.
import { expect, test } from "vitest";
import { deployment, Reconciler, setHealth, sha } from "../../support/index.ts";
import { useHistoryPlane } from "../history/scene.ts";
import { Receiver } from "./receiver.ts";
import { notifyScene, REPOSITORY } from "./scene.ts";
import { CHATS, objectsIn } from "./services.ts";

const plane = useHistoryPlane();

/** One of each. */
async function chats(write: (name: string, text: string) => string, fields = {}) {
  const all = [];
  for (const [type, service] of Object.entries(CHATS)) {
    const receiver = await Receiver.start(service);
    all.push({
      receiver,
      destination: { name: type, type, urlFile: write(type, `${receiver.url}/hook\n`), ...fields },
    });
  }
  return { receivers: all.map(({ receiver }) => receiver), destinations: all.map(({ destination }) => destination) };
}

const wordsOf = (body: object) =>
  objectsIn(body)
    .flatMap(({ text, url }) => [text, url].filter((each) => typeof each === "string"))
    .join("\n");

test("each chat hears once when a sync breaks and once when it mends", async () => {
  const scene = await notifyScene(plane);
  const { receivers, destinations } = await chats(scene.write, { syncs: { selector: "tier=prod" } });
  const others = await Receiver.start();
  const elsewhere = [{ selector: "tier=dev" }, { namespaces: ["bank"] }].map((syncs, index) => {
    return { name: `other-${index}`, type: "slack", urlFile: scene.write("other", others.url), syncs };
  });
  await scene.notifying([...destinations, ...elsewhere]);

  await scene.play("Succeeded", "Failed");
  await scene.land(sha(3), "Succeeded");
  await scene.settled(sha(3), "Succeeded");

  for (const receiver of receivers) {
    const [broke, mended, ...more] = (await receiver.bodies(2)).map(wordsOf);
    const sync = `RepoSync ${scene.namespace}/repo-sync on prod-eu`;
    const link = `${REPOSITORY}/commit/${sha(2)}`;
    for (const part of [`Failed: ${sync}`, link, `Deployment ${scene.namespace}/web: `, "deadline", sha(1)]) {
      expect(broke).toContain(part);
    }
    expect(broke).toMatch(/app:1 -(>|&gt;) app:2/);
    expect(mended).toContain(`Recovered: ${sync}`);
    expect(more).toEqual([]);
  }
  expect(others.requests).toEqual([]);
});

test("no mention, link or markup from the cluster gets through", async () => {
  const scene = await notifyScene(plane, "https://evil.example/x|<!channel>");
  const { receivers, destinations } = await chats(scene.write);
  await scene.notifying(destinations);
  const errorMessage =
    "<!channel> @here <@U1> <users/all> <at>all</at> [pay](https://evil.example) <a href='x'>y</a> www.evil.example {{DATE(1)}}";
  await scene.reconciler.startCommit(sha(1));
  await scene.reconciler.failSource(errorMessage);
  await scene.recorded(sha(1), "Blocked");
  // Another commit ends the minute for which a Blocked is held.
  await scene.land(sha(2), "InProgress");

  for (const receiver of receivers) {
    const [body] = await receiver.bodies(1);
    expect(wordsOf(body)).toMatch(/channel.*here.*pay/);
    expect(JSON.stringify(body)).not.toMatch(/<!|<@|@here|<users|<at|<a |\]\(|:\/\/|www\.|\{\{/);
    for (const { type, text } of objectsIn(body))
      if (type === "mrkdwn" || type === "TextBlock") expect(text).toMatch(/^\*[\w ]+\*$/);
  }
});

test("syncs that fail together are a digest, which names each of them", async () => {
  const scene = await notifyScene(plane);
  const { receivers, destinations } = await chats(scene.write);
  // Until they have all failed, so that the test does not depend on how fast that goes.
  const releases = receivers.map((receiver) => receiver.hold());
  await scene.notifying(destinations);
  const names = Array.from({ length: 12 }, (_, index) => `sync-${index}-of-12`);
  await Promise.all(
    names.map(async (name) => {
      const reconciler = await Reconciler.create(scene.api, { namespace: scene.namespace, name });
      const web = deployment(scene.namespace, name);
      await reconciler.commit(sha(1), [web], { ready: false });
      await setHealth(scene.api, web, "failed");
      await scene.api.waitFor(
        { ...scene.ref, metadata: { ...scene.ref.metadata, name } },
        (record) => record.failingSince,
      );
    }),
  );
  for (const release of releases) release();

  for (const receiver of receivers) {
    const named = () => receiver.taken.flatMap(({ text }) => [...new Set(text.match(/sync-\d+-of-12/g))]);
    await receiver.until(() => new Set(named()).size === names.length);
    expect(receiver.taken.length).toBeLessThanOrEqual(5);
    expect(receiver.taken.map(({ json }) => wordsOf(json)).join()).toMatch(/\d+ Failed on prod-eu/);
  }
});
