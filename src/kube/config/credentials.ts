import type { ConnectionOptions } from "node:tls";

/** `cert` is in `secureContext` already. It is repeated so that a connection with an older one can be told apart. */
export type TlsOptions = Readonly<
  Pick<ConnectionOptions, "secureContext" | "servername" | "checkServerIdentity" | "rejectUnauthorized">
> & { readonly cert?: string };

/** What a request needs in order to authenticate. */
export interface Credentials {
  readonly headers: Readonly<Record<string, string | string[]>>;
  readonly tls: TlsOptions;
}

/** What an exec plugin or an auth provider gives. */
export interface Login {
  readonly token?: string;
  readonly cert?: string;
  readonly key?: string;
  /** On the monotonic clock. Infinity if it lasts until the server rejects it. */
  readonly expiresAt: number;
}

/** A login failed in front of a person, who should not be asked again at once. */
export class PromptError extends Error {}
