// What the chats share: an address that is a secret, a pace that people can read, and digests.
import type { ChatDestination } from "../destination.ts";
import { digestFor, messageFor, type ChatMessage } from "./chat-message.ts";
import { outcomeOf, postJson, type Notification, type Receiver } from "./receiver.ts";

/** Slack and Google Chat allow one message a second, and Teams four. The rest makes a burst gather into digests. */
const LIMITS = [
  { requests: 1, per: 1000 },
  { requests: 3, per: 10_000 },
  { requests: 10, per: 60_000 },
];
const LONGEST_DIGEST = 100;
/** Teams takes the least, 28 KB. This fits even if it counts two bytes for each of ours. */
const DIGEST_BYTES = 13_000;

/** `bodyOf` gives the service's own JSON. */
export function chat(
  destination: ChatDestination,
  cluster: string,
  bodyOf: (message: ChatMessage) => object,
): Receiver {
  const digest = (notifications: readonly Notification[]): object =>
    bodyOf(digestFor(destination, cluster, notifications));
  return {
    limits: LIMITS,
    concurrency: 1,
    digestSize(notifications) {
      let size = Math.min(notifications.length, LONGEST_DIGEST);
      const fits = (): boolean =>
        Buffer.byteLength(JSON.stringify(digest(notifications.slice(0, size)))) <= DIGEST_BYTES;
      while (size > 1 && !fits()) size = Math.floor(size * 0.8);
      return size;
    },
    async send(batch, attempt) {
      const body = batch.length > 1 ? digest(batch) : bodyOf(messageFor(destination, cluster, batch[0]));
      return outcomeOf(
        await attempt.request(postJson(await attempt.readSecret(destination.urlFile), body)),
        attempt.now,
      );
    },
  };
}
