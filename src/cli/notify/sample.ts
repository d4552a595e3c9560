import { randomBytes } from "node:crypto";
import type { Notification } from "../../notify/receivers/receiver.ts";
import { timestamp } from "../../util/json.ts";

const MESSAGE = "This is a sample from `stabilizer notify test`, and nothing is wrong";
const WEB = { group: "apps", kind: "Deployment", namespace: "sample", name: "web" };

/** A failure, since a sample must not make a commit green. Its sync gives it a context of its own. */
export function sampleOf(now: number, commit = "1".repeat(40), repository?: string): Notification {
  const images = [{ container: "app", before: "app:1", after: "app:2" }];
  const delivery = { destination: "", state: "waiting" };
  const notice = {
    ...{ id: randomBytes(12).toString("hex"), rollout: 1, time: timestamp(now), commit, repository },
    ...{ reason: "Failed", previousReason: "InProgress", message: MESSAGE, lastGood: "0".repeat(40) },
    problems: [{ ...WEB, message: MESSAGE, failed: true, inherited: false }],
    changes: { changed: [{ ...WEB, images }], added: [], pruned: [], unknown: [] },
    deliveries: [delivery],
  };
  return { sync: { kind: "RepoSync", namespace: "sample", name: "notify-test" }, notice, delivery };
}
