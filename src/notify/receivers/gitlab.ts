import type { SecretFile, GitHostDestination } from "../destination.ts";
import { marking } from "./commit-status.ts";
import { outcomeOf, postJson, type Attempt, type Receiver } from "./receiver.ts";

const STATES = { pending: "pending", success: "success", failure: "failed", error: "canceled" } as const;

export function gitLab(destination: GitHostDestination, cluster: string, tokenFile: SecretFile): Receiver {
  const login = async (attempt: Attempt): Promise<Record<string, string>> => ({
    "private-token": await attempt.readSecret(tokenFile),
  });
  return {
    limits: [{ requests: 5, per: 1000 }],
    // It locks each commit while it stores a status, and many syncs may share one.
    concurrency: 1,
    send: marking(destination, cluster, async ({ project, commit, state, context, description }, attempt) => {
      const url = `${destination.url}/projects/${encodeURIComponent(project)}/statuses/${commit}`;
      const body = { state: STATES[state], name: context, description };
      const answer = await attempt.request(postJson(url, body, await login(attempt)));
      // This is how it answers a second pending, so the commit has the mark that was asked for.
      const isRepeat = state === "pending" && answer.status === 400 && answer.body.includes("Cannot transition status");
      if (isRepeat) return { result: "delivered", answer };
      // Another cluster holds the commit's lock.
      return answer.status === 409 ? { result: "failed", answer } : outcomeOf(answer, attempt.now);
    }),
    async checkLogin(attempt) {
      const reply = await attempt.request({
        method: "GET",
        url: `${destination.url}/user`,
        headers: await login(attempt),
      });
      return outcomeOf(reply, attempt.now);
    },
  };
}
