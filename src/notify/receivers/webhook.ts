// A CloudEvent in structured mode, signed as Standard Webhooks says. Every name here is public.
import { problemEntry } from "../../history/document.ts";
import { asTime, timestamp } from "../../util/json.ts";
import type { WebhookDestination } from "../destination.ts";
import { signersOf } from "../secrets.ts";
import { outcomeOf, type Notification, type Receiver } from "./receiver.ts";

const EVENT_TYPE = "io.config-sync-stabilizer.reason-changed.v1";

export function webhook({ url, secretFile }: WebhookDestination, cluster: string): Receiver {
  return {
    limits: [{ requests: 20, per: 1000 }],
    concurrency: 4,
    async send([notification], attempt) {
      const { id } = notification.notice;
      const body = JSON.stringify(cloudEventOf(cluster, notification));
      const signers = signersOf(await attempt.readSecret(secretFile));
      const headers = {
        "content-type": "application/cloudevents+json; charset=utf-8",
        "webhook-id": id,
        "webhook-timestamp": String(Math.floor(attempt.now / 1000)),
        "webhook-signature": signers.map((signer) => signer.sign(id, new Date(attempt.now), body)).join(" "),
      };
      const address = typeof url === "string" ? url : await attempt.readSecret(url);
      return outcomeOf(await attempt.request({ method: "POST", url: address, headers, body }), attempt.now);
    },
  };
}

function cloudEventOf(cluster: string, { sync: { kind, namespace, name }, notice }: Notification): object {
  const { id, commit, reason, previousReason = null, message = "", problems = [], lastGood = null } = notice;
  const time = asTime(notice.time);
  return {
    specversion: "1.0",
    id,
    source: `/clusters/${cluster}/namespaces/${namespace}/${kind.toLowerCase()}s/${name}`,
    type: EVENT_TYPE,
    time: time === undefined ? undefined : timestamp(time),
    datacontenttype: "application/json",
    data: {
      ...{ cluster, kind, namespace, name, commit: commit || null, reason, previousReason, message },
      problems: problems.map(problemEntry),
      omittedProblems: notice.omittedProblems,
      lastGood,
    },
  };
}
