import type { Api } from "./api.ts";
import { Kubeconfig } from "./config/kubeconfig.ts";
import { HttpApi } from "./http/http-api.ts";

export interface ConnectOptions {
  /** A kubeconfig file. The default is `KUBECONFIG`, then `~/.kube/config`, then the pod's service account. */
  readonly kubeconfig?: string;
  /** The default is the kubeconfig's current context. */
  readonly context?: string;
}

/** Reads the configuration. Nothing is sent until the first request. */
export async function openApi({ kubeconfig, context }: ConnectOptions = {}): Promise<Api> {
  return new HttpApi((await Kubeconfig.load(kubeconfig)).context(context));
}
