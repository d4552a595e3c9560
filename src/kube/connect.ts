import type { Api } from "./api.ts";
import { Kubeconfig, type Context } from "./config/kubeconfig.ts";
import { HttpApi } from "./http/http-api.ts";
import { retryingReads, type RetryingApi } from "./retry.ts";

export interface ConnectOptions {
  /** A kubeconfig file. The default is `KUBECONFIG`, then `~/.kube/config`, then the pod's service account. */
  readonly kubeconfig?: string;
  /** The default is the kubeconfig's current context. */
  readonly context?: string;
}

/** Reads the configuration. Nothing is sent until the first request. */
export async function loadContext({ kubeconfig, context }: ConnectOptions = {}): Promise<Context> {
  return (await Kubeconfig.load(kubeconfig)).context(context);
}

/** The client of a command that runs once, such as `status`. */
export function commandApi(context: Context): RetryingApi {
  return retryingReads(new HttpApi(context, process.env, { writesAwaitLogin: true }));
}

export async function openApi(options?: ConnectOptions): Promise<Api> {
  return commandApi(await loadContext(options));
}
