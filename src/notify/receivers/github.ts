import type { HttpReply } from "../delivery/network.ts";
import type { GitHostDestination } from "../destination.ts";
import { marking } from "./commit-status.ts";
import { AppTokens, gitHubHeaders } from "./github-app.ts";
import { outcomeOf, postJson, retryAfterOf, type Attempt, type Outcome, type Receiver } from "./receiver.ts";

/** GitHub asks for writes one at a time and a second apart. That also keeps to its 80 a minute. */
const EACH_SECOND = { requests: 1, per: 1000 };
/** Its limit for requests that create content. GitHub Enterprise Server has none by default. */
const EACH_HOUR = { requests: 500, per: 3_600_000 };
/** What it asks for when a limit's reply names no time. */
const DEFAULT_PAUSE = 60_000;

export function gitHub(destination: GitHostDestination, cluster: string): Receiver {
  const { url, login } = destination;
  const tokens = "app" in login ? new AppTokens(url, login.app) : login.tokenFile;
  const tokenFor = (project: string, attempt: Attempt): Promise<string | HttpReply> =>
    tokens instanceof AppTokens ? tokens.installationToken(project, attempt) : attempt.readSecret(tokens);

  return {
    limits: url.endsWith("/api/v3") ? [EACH_SECOND] : [EACH_SECOND, EACH_HOUR],
    concurrency: 1,
    send: marking(destination, cluster, async ({ project, commit, ...status }, attempt) => {
      const token = await tokenFor(project, attempt);
      if (typeof token !== "string") {
        const outcome = withRateLimits(token, attempt.now);
        return outcome.result === "delivered" ? { result: "failed", answer: "GitHub gave the App no token" } : outcome;
      }
      const reply = await attempt.request(
        postJson(`${url}/repos/${project}/statuses/${commit}`, status, gitHubHeaders(token)),
      );
      // The token has been revoked, or the App's permissions have changed.
      if ([401, 403].includes(reply.status) && tokens instanceof AppTokens) tokens.forget(project);
      return withRateLimits(reply, attempt.now);
    }),
    async checkLogin(attempt) {
      const isApp = tokens instanceof AppTokens;
      const headers = gitHubHeaders(await (isApp ? tokens.appToken(attempt) : attempt.readSecret(tokens)));
      const reply = await attempt.request({ method: "GET", url: `${url}/${isApp ? "app" : "user"}`, headers });
      return withRateLimits(reply, attempt.now);
    },
  };
}

/** GitHub tells of a rate limit with 403 as well as with 429. */
function withRateLimits(answer: HttpReply, now: number): Outcome {
  const { status, headers, body } = answer;
  const isSpent = headers["x-ratelimit-remaining"] === "0";
  const untilReset = isSpent ? Number(headers["x-ratelimit-reset"]) * 1000 - now || undefined : undefined;
  const pause = retryAfterOf(headers["retry-after"], now) ?? untilReset;
  const isLimited = status === 429 || (status === 403 && (pause !== undefined || /rate limit/i.test(body)));
  return isLimited ? { result: "failed", answer, pause: pause ?? DEFAULT_PAUSE } : { ...outcomeOf(answer, now), pause };
}
