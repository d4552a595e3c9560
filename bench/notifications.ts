// A fleet that fails together, with and without --notify. The receivers answer at once, or never.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as delay } from "node:timers/promises";
import { historyCrd, installCrd, listen, recordOf, setHealth, Signal, spawnCli } from "../test/support/index.ts";
import { startControlPlane } from "../test/support/index.ts";
import { Board } from "./board.ts";
import { kubeconfigFor } from "./contenders.ts";
import { peakMiB, spreadOf } from "./usage.ts";
import { inParallel, load, resetStatuses } from "./workloads.ts";

/** These fail one at a time, and 500 more together. */
const SAMPLES = 20;
const SYNCS = SAMPLES + 500;
const PATIENCE = 900_000;

export interface NotifyFigures {
  /** Medians, from one Deployment's failure. */
  readonly conditionMs: number;
  readonly webhookMs?: number;
  /** From the first failure of the others to the last arrival. */
  readonly allConditionsSeconds: number;
  readonly allWebhooksSeconds?: number;
  readonly allChatSeconds?: number;
  readonly chatMessages?: number;
  readonly peakMiB: number;
}

class Receivers {
  /** When each namespace was first named to the webhook, and to the chat. */
  readonly heard = { webhook: new Map<string, number>(), chat: new Map<string, number>() };
  readonly chatTimes: number[] = [];
  readonly #changed = new Signal();
  readonly server = createServer(async (request, response) => {
    const receiver = request.url!.slice(1);
    if (receiver !== "webhook" && receiver !== "chat") return;
    const [text, heard] = [JSON.stringify(await json(request)), this.heard[receiver]];
    for (const name of text.match(/team-\d+/g) ?? []) if (!heard.has(name)) heard.set(name, performance.now());
    if (receiver === "chat") this.chatTimes.push(performance.now());
    response.end();
    this.#changed.notify();
  });

  /** When the last of these was named. */
  async named(receiver: "webhook" | "chat", namespaces: readonly string[]): Promise<number> {
    const heard = this.heard[receiver];
    const check = (): boolean => namespaces.every((namespace) => heard.has(namespace));
    await this.#changed.until(check, () => `the ${receiver} to hear of ${namespaces.length} syncs`, PATIENCE);
    return Math.max(...namespaces.map((namespace) => heard.get(namespace)!));
  }
}

export async function measureNotifications(
  notifies: boolean,
  progress: (text: string) => void,
): Promise<NotifyFigures> {
  const plane = await startControlPlane({ audit: false });
  const receivers = new Receivers();
  const url = `http://127.0.0.1:${await listen(receivers.server)}`;
  const secretFile = plane.writeFile("key", "whsec_c2VjcmV0");
  const destinations = [
    { name: "webhook", type: "webhook", url: `${url}/webhook`, secretFile },
    { name: "dead", type: "webhook", url: `${url}/dead`, secretFile },
    { name: "chat", type: "slack", urlFile: plane.writeFile("url", `${url}/chat`) },
  ];
  const file = plane.writeFile("notify.json", JSON.stringify({ cluster: "bench", destinations }));
  await installCrd(plane.api, historyCrd());
  const tenants = await load(plane.api, { syncs: SYNCS, objects: 1, deploymentEvery: 1 }, progress);
  await resetStatuses(plane.api, tenants);
  const board = await Board.follow(plane.api, tenants[0]!.sync);
  const child = spawnCli(["run", "--kubeconfig", kubeconfigFor(plane), ...(notifies ? ["--notify", file] : [])]);
  try {
    await board.allHealthy(SYNCS);
    await inParallel(tenants, ({ sync }) => plane.api.waitFor(recordOf(sync), ({ lastGood }) => lastGood));
    progress("one at a time");
    const [conditionMs, webhookMs]: [number[], number[]] = [[], []];
    for (const { sync, namespace, deployments } of tenants.slice(0, SAMPLES)) {
      await delay(500);
      await setHealth(plane.api, deployments[0]!, "failed");
      const failedAt = performance.now();
      conditionMs.push((await board.reached(sync, "other")) - failedAt);
      if (notifies) webhookMs.push((await receivers.named("webhook", [namespace])) - failedAt);
    }
    // Until the chat's rate limit has forgotten those.
    if (notifies) await delay(80_000);

    progress("together");
    const others = tenants.slice(SAMPLES);
    const start = performance.now();
    const since = (time: number): number => (time - start) / 1000;
    await inParallel(others, ({ deployments }) => setHealth(plane.api, deployments[0]!, "failed"));
    const conditions = await Promise.all(others.map(({ sync }) => board.reached(sync, "other")));
    const namespaces = others.map(({ namespace }) => namespace);
    const delivered = notifies && {
      webhookMs: spreadOf(webhookMs).median,
      allWebhooksSeconds: since(await receivers.named("webhook", namespaces)),
      allChatSeconds: since(await receivers.named("chat", namespaces)),
      chatMessages: receivers.chatTimes.filter((time) => time > start).length,
    };
    await inParallel(others, ({ sync }) => plane.api.waitFor(recordOf(sync), ({ failingSince }) => failingSince));
    return {
      conditionMs: spreadOf(conditionMs).median,
      allConditionsSeconds: since(Math.max(...conditions)),
      ...delivered,
      peakMiB: peakMiB(child),
    };
  } finally {
    board.stop();
    await child.stop("SIGKILL");
    receivers.server.close();
    await plane.stop();
  }
}
