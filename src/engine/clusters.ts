import { Kubeconfig } from "../kube/config/kubeconfig.ts";
import { commandApi, type ConnectOptions } from "../kube/connect.ts";
import type { RetryingApi } from "../kube/retry.ts";

export interface Connection {
  readonly api: RetryingApi;
  /** The context's own namespace, or empty. */
  readonly namespace: string;
}

export interface Cluster {
  readonly context: string;
  /** Throws if the context is unusable. It is a separate step so that one bad context does not fail the others. */
  connect(): Connection;
}

export interface ClusterChoice extends ConnectOptions {
  /** Several contexts. The name `all` means every context of the kubeconfig. */
  readonly contexts?: readonly string[];
}

export async function clustersOf(choice: ClusterChoice): Promise<Cluster[]> {
  const config = await Kubeconfig.load(choice.kubeconfig);
  const named = choice.contexts ?? [config.context(choice.context).name];
  return (choice.contexts?.includes("all") ? config.contextNames : named).map((name) => ({
    context: name,
    connect: () => {
      const context = config.context(name);
      return { api: commandApi(context), namespace: context.namespace };
    },
  }));
}
