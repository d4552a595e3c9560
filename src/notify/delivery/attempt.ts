// Runs one attempt at a delivery, within a time limit, and reports on it without secrets.
import { STATUS_CODES } from "node:http";
import { abortable } from "../../kube/http/transport.ts";
import { onAbort } from "../../util/abort.ts";
import { messageOf } from "../../util/errors.ts";
import { oneLine, truncate } from "../../util/text.ts";
import type { Destination } from "../destination.ts";
import type { Attempt, Outcome } from "../receivers/receiver.ts";
import { redact } from "../secrets.ts";
import type { Network } from "./network.ts";

/** Standard Webhooks recommends 15 to 30 s. */
const TIMEOUT = 15_000;
const LONGEST_EXPLANATION = 300;
/** Their values are secrets, or were made from one. */
export const SECRET_HEADERS = ["authorization", "private-token", "webhook-signature"];

export interface Report extends Pick<Outcome, "result" | "pause"> {
  /** For the record. Tenants can read that, so it has no address and none of the receiver's words. */
  readonly summary: string;
  /** For the operator. */
  readonly explanation: string;
}

export interface AttemptContext {
  readonly destination: Destination;
  readonly network: Network;
  readonly now: number;
  readonly signal?: AbortSignal;
}

/** Never rejects. */
export async function runAttempt(
  { destination, network, now, signal }: AttemptContext,
  work: (attempt: Attempt) => Promise<Outcome>,
): Promise<Report> {
  const secrets: string[] = [];
  const shown = (text: string): string => truncate(oneLine(redact(text, secrets)), LONGEST_EXPLANATION);
  const limit = new AbortController();
  const stop = (): void => limit.abort(new Error(`no answer in ${TIMEOUT / 1000} s`));
  const timer = setTimeout(stop, TIMEOUT);
  const stopListening = onAbort(signal, stop);
  const attempt: Attempt = {
    now,
    async readSecret(file) {
      const secret = await network.readSecret(file);
      secrets.push(secret);
      return secret;
    },
    request(request) {
      secrets.push(...SECRET_HEADERS.flatMap((name) => request.headers[name]?.replace(/^(Bearer|token) /, "") ?? []));
      return network.request(request, destination.caFile, limit.signal);
    },
  };
  try {
    const { result, answer, pause } = await abortable(work(attempt), limit.signal);
    if (typeof answer === "string") return { result, pause, summary: answer, explanation: answer };
    const summary = `${answer.status} ${STATUS_CODES[answer.status] ?? ""}`.trim();
    const isRedirect = answer.status >= 300 && answer.status < 400;
    const words = isRedirect ? "redirects are not followed" : result === "delivered" ? "" : shown(answer.body);
    return { result, pause, summary, explanation: words ? `${summary}: ${words}` : summary };
  } catch (error) {
    return { result: "failed", summary: "no answer", explanation: shown(messageOf(error)) };
  } finally {
    clearTimeout(timer);
    stopListening();
  }
}
