// Logs in to GitHub as an App.
import githubAppJwt from "universal-github-app-jwt";
import { parseObject } from "../../kube/http/body.ts";
import { asNumber, asString } from "../../util/json.ts";
import type { HttpReply, HttpRequest } from "../delivery/network.ts";
import type { GitHubApp } from "../destination.ts";
import { postJson, type Attempt } from "./receiver.ts";

/** An installation's token lasts an hour. */
const REUSE_FOR = 50 * 60_000;

export function gitHubHeaders(token: string): HttpRequest["headers"] {
  return { authorization: `Bearer ${token}`, accept: "application/vnd.github+json" };
}

export class AppTokens {
  readonly #url: string;
  readonly #app: GitHubApp;
  /** An App is installed once for each user or organization. */
  readonly #byOwner = new Map<string, { readonly token: string; readonly until: number }>();

  constructor(url: string, app: GitHubApp) {
    this.#url = url;
    this.#app = app;
  }

  /** The JWT with which the App proves who it is. */
  async appToken(attempt: Attempt): Promise<string> {
    const { id, privateKeyFile } = this.#app;
    const privateKey = await attempt.readSecret(privateKeyFile);
    // An App is named by its number, or by its client id.
    const issuer = /^\d+$/.test(id) ? Number(id) : id;
    return (await githubAppJwt({ id: issuer, privateKey, now: Math.floor(attempt.now / 1000) })).token;
  }

  /** A token that may write commit statuses and nothing else, or the reply that withheld it. */
  async installationToken(project: string, attempt: Attempt): Promise<string | HttpReply> {
    const kept = this.#byOwner.get(ownerOf(project));
    if (kept && attempt.now < kept.until) return kept.token;

    const headers = gitHubHeaders(await this.appToken(attempt));
    const found = await attempt.request({ method: "GET", url: `${this.#url}/repos/${project}/installation`, headers });
    const id = found.status === 200 ? asNumber(parseObject(found.body)?.id) : undefined;
    if (id === undefined) return found;
    const url = `${this.#url}/app/installations/${id}/access_tokens`;
    const issued = await attempt.request(postJson(url, { permissions: { statuses: "write" } }, headers));
    const token = asString(parseObject(issued.body)?.token);
    if (issued.status !== 201 || !token) return issued;
    this.#byOwner.set(ownerOf(project), { token, until: attempt.now + REUSE_FOR });
    return token;
  }

  forget(project: string): void {
    this.#byOwner.delete(ownerOf(project));
  }
}

function ownerOf(project: string): string {
  return project.slice(0, project.indexOf("/")).toLowerCase();
}
