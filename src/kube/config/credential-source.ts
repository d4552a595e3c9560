import { monotonicNow, type Clock } from "../../util/clock.ts";
import { messageOf } from "../../util/errors.ts";
import { ApiError } from "../errors.ts";
import { PromptError, type Credentials, type Login } from "./credentials.ts";
import type { Context } from "./kubeconfig.ts";
import { serverOf } from "./server.ts";
import { TlsSettings } from "./tls.ts";
import { authorizationInUrl, authorizationOf, dataOrFile, impersonationHeaders } from "./user.ts";

/** Files are read again this often, since the kubelet rotates a pod's token. */
const LIFETIME = 60_000;
/** A plugin that has just failed is not run again sooner than this, however many requests ask. */
const FAILURE_LIFETIME = 500;

/** Loads and caches the credentials of a context. Concurrent requests share one load. */
export class CredentialSource {
  readonly #context: Context;
  readonly #clock: Clock;
  readonly #tls: TlsSettings;
  #current: Promise<Credentials> | undefined;
  #expires = 0;
  #login: Login | undefined;
  #rejectedLogin: Login | undefined;

  /** The expiry of a login is read on `clock`. */
  constructor(context: Context, clock: Clock) {
    this.#context = context;
    this.#clock = clock;
    this.#tls = new TlsSettings(context.cluster);
  }

  get(): Promise<Credentials> {
    if (!this.#current || monotonicNow() >= this.#expires) {
      this.#expires = Infinity;
      this.#current = this.#read().then(
        (credentials) => {
          this.#expires = Math.min(monotonicNow() + LIFETIME, this.#login?.expiresAt ?? Infinity);
          return credentials;
        },
        (error: unknown) => {
          this.#expires = monotonicNow() + FAILURE_LIFETIME;
          const message = `cannot get credentials for context "${this.#context.name}": ${messageOf(error)}`;
          throw new ApiError(0, error instanceof PromptError ? "Prompt" : "Credentials", message);
        },
      );
    }
    return this.#current;
  }

  /** Forgets credentials that the server has rejected, unless newer ones have replaced them. */
  reject(rejected: Promise<Credentials>): void {
    if (this.#current !== rejected) return;
    this.#current = undefined;
    this.#rejectedLogin = this.#login;
  }

  async #read(): Promise<Credentials> {
    const { user } = this.#context;
    const server = serverOf(this.#context);
    const headers: Record<string, string | string[]> = impersonationHeaders(user);
    const inUrl = authorizationInUrl(server);
    // kubectl never sends a user's credentials in the clear.
    if (server.protocol === "http:")
      return { headers: inUrl ? { ...headers, authorization: inUrl } : headers, tls: {} };

    const given = inUrl || authorizationOf(user);
    const cert = dataOrFile(user, "client-certificate");
    const needsLogin = !given && (user.exec ? !cert : user["auth-provider"]);
    // Imported on demand to save a sidecar's memory: an in-cluster service account needs no plugins.
    const login = needsLogin
      ? await (await import("./login/login.ts")).logIn(this.#context, this.#clock, this.#rejectedLogin)
      : undefined;
    this.#login = login;
    const authorization = login?.token ? `Bearer ${login.token}` : given;
    if (authorization) headers.authorization = authorization;
    return { headers, tls: await this.#tls.options(cert ? { cert, key: dataOrFile(user, "client-key") } : login) };
  }
}
