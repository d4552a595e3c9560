import { readFileSync } from "node:fs";
import { monotonicNow } from "../../util/clock.ts";
import { decodeText } from "../../util/decode.ts";
import { messageOf } from "../../util/errors.ts";
import { asArray, asString, type JsonObject } from "../../util/json.ts";
import { ApiError } from "../errors.ts";
import type { Credentials } from "./credentials.ts";
import type { Context } from "./kubeconfig.ts";

/** Files are read again this often, since the kubelet rotates a pod's token. */
const LIFETIME = 60_000;
/** A plugin that has just failed is not run again sooner than this, however many requests ask. */
const FAILURE_LIFETIME = 500;

/** Loads and caches the credentials of a context. Concurrent requests share one load. */
export class CredentialSource {
  readonly #context: Context;
  readonly #proxy: string;
  #plugins: ((credentials: Credentials) => Promise<Credentials>) | undefined;
  #current: Promise<Credentials> | undefined;
  #expires = 0;

  constructor(context: Context, proxy: string) {
    this.#context = context;
    this.#proxy = proxy;
  }

  get(): Promise<Credentials> {
    if (!this.#current || monotonicNow() >= this.#expires) {
      this.#expires = Infinity;
      this.#current = this.#read().then(
        (credentials) => {
          this.#expires = monotonicNow() + LIFETIME;
          return credentials;
        },
        (error: unknown) => {
          this.#expires = monotonicNow() + FAILURE_LIFETIME;
          const message = `cannot get credentials for context "${this.#context.name}": ${messageOf(error)}`;
          throw new ApiError(0, "Credentials", message);
        },
      );
    }
    return this.#current;
  }

  /** Forgets credentials that the server has rejected, unless newer ones have replaced them. */
  reject(rejected: Promise<Credentials>): void {
    if (this.#current !== rejected) return;
    this.#current = undefined;
    this.#plugins = undefined;
  }

  async #read(): Promise<Credentials> {
    const { user } = this.#context;
    const credentials = fromFiles(this.#context);
    if (!user.exec && !user["auth-provider"] && !this.#proxy) return credentials;
    // Imported on demand to save a sidecar's memory: an in-cluster service account needs no plugins.
    this.#plugins ??= (await import("./plugins.ts")).withPlugins(this.#context, this.#proxy);
    return this.#plugins(credentials);
  }
}

function fromFiles({ cluster, user }: Context): Credentials {
  const headers: Record<string, string | string[]> = {};
  const tokenFile = asString(user.tokenFile);
  const token = user.tokenFile
    ? decodeText(readFileSync(tokenFile), `the token file ${tokenFile}`)
    : asString(user.token);
  if (token) headers.authorization = `Bearer ${token.trim()}`;
  else if (user.username) {
    headers.authorization = `Basic ${Buffer.from(`${asString(user.username)}:${asString(user.password)}`).toString("base64")}`;
  }
  if (user.as) headers["impersonate-user"] = asString(user.as);
  if (user["as-uid"]) headers["impersonate-uid"] = asString(user["as-uid"]);
  if (user["as-groups"]) headers["impersonate-group"] = asArray(user["as-groups"]).map(asString);
  const tls = {
    ca: dataOrFile(cluster, "certificate-authority"),
    cert: dataOrFile(user, "client-certificate"),
    key: dataOrFile(user, "client-key"),
    servername: asString(cluster["tls-server-name"]) || undefined,
    rejectUnauthorized: cluster["insecure-skip-tls-verify"] !== true,
  };
  return { headers, tls };
}

function dataOrFile(entry: JsonObject, field: string): Buffer | undefined {
  const data = asString(entry[`${field}-data`]);
  if (data) return Buffer.from(data, "base64");
  return entry[field] ? readFileSync(asString(entry[field])) : undefined;
}
