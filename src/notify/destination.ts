// What the operator's notification file says, once it is parsed. Every address that we call comes from here.
import type { LabelSelector } from "../kube/label-selector.ts";
import type { JsonObject } from "../util/json.ts";
import type { Repository } from "./repository.ts";

export const GIT_HOSTS = ["github", "gitlab", "gitea"] as const;
export const CHATS = ["slack", "teams", "google-chat"] as const;

export interface NotifyConfig {
  /** The name by which messages and commit statuses call this cluster. */
  readonly cluster: string;
  readonly destinations: readonly Destination[];
}

export type Destination = GitHostDestination | ChatDestination | WebhookDestination;

interface Common {
  readonly name: string;
  /** Undefined for all. */
  readonly namespaces?: readonly string[];
  readonly selector?: LabelSelector;
  /** The authorities to trust in place of the system's. */
  readonly caFile?: SecretFile;
}

export interface GitHostDestination extends Common {
  readonly type: (typeof GIT_HOSTS)[number];
  /** The API's base, without a final slash. */
  readonly url: string;
  readonly login: { readonly tokenFile: SecretFile } | { readonly app: GitHubApp };
  /** Only repositories under these are marked. */
  readonly repositories: readonly Repository[];
}

export interface GitHubApp {
  readonly id: string;
  readonly privateKeyFile: SecretFile;
}

export interface ChatDestination extends Common {
  readonly type: (typeof CHATS)[number];
  readonly urlFile: SecretFile;
  readonly reasons: readonly string[];
  /** Only commits of repositories under these get a link. Undefined for any. */
  readonly repositories?: readonly Repository[];
}

export interface WebhookDestination extends Common {
  readonly type: "webhook";
  readonly url: string | SecretFile;
  readonly secretFile: SecretFile;
}

export interface SecretFile {
  readonly path: string;
  readonly holds: "token" | "url" | "signingKeys" | "privateKey" | "certificates";
  /** What an error calls it. */
  readonly name: string;
}

export function isGitHost(destination: Destination): destination is GitHostDestination {
  return (GIT_HOSTS as readonly string[]).includes(destination.type);
}

export function isChat(destination: Destination): destination is ChatDestination {
  return (CHATS as readonly string[]).includes(destination.type);
}

export function servesNamespace({ namespaces }: Destination, namespace: string): boolean {
  return namespaces?.includes(namespace) ?? true;
}

export function serves(destination: Destination, sync: { namespace: string; labels: Readonly<JsonObject> }): boolean {
  return servesNamespace(destination, sync.namespace) && (destination.selector?.matches(sync.labels) ?? true);
}
