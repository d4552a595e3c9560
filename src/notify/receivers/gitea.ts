import type { HttpReply } from "../delivery/network.ts";
import type { GitHostDestination, SecretFile } from "../destination.ts";
import { marking } from "./commit-status.ts";
import { outcomeOf, postJson, type Attempt, type Receiver } from "./receiver.ts";

/** It takes GitHub's states. Its own `skipped` and `warning` would show a superseded commit as a success. */
export function gitea(destination: GitHostDestination, cluster: string, tokenFile: SecretFile): Receiver {
  const ask = async (attempt: Attempt, path: string, body?: object): Promise<HttpReply> => {
    const [url, headers] = [destination.url + path, { authorization: `token ${await attempt.readSecret(tokenFile)}` }];
    return attempt.request(body ? postJson(url, body, headers) : { method: "GET", url, headers });
  };
  return {
    limits: [{ requests: 10, per: 1000 }],
    concurrency: 2,
    send: marking(destination, cluster, async ({ project, commit, ...status }, attempt) => {
      const reply = await ask(attempt, `/repos/${project}/statuses/${commit}`, status);
      // It answers 500 for a commit that it does not have, and retrying that would hold up the sync's later commits.
      const lookup = reply.status === 500 ? await ask(attempt, `/repos/${project}/git/commits/${commit}`) : undefined;
      return outcomeOf(lookup?.status === 404 ? lookup : reply, attempt.now);
    }),
    // `/user` would need a scope that marking does not.
    checkLogin: async (attempt) => outcomeOf(await ask(attempt, "/repos/search?limit=1"), attempt.now),
  };
}
