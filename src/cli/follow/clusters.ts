import type { Api } from "../../kube/api.ts";
import { Kubeconfig } from "../../kube/config/kubeconfig.ts";
import { HttpApi } from "../../kube/http/http-api.ts";
import type { ReadingFlags } from "./flags.ts";

export interface Connection {
  readonly api: Api;
  /** The context's own namespace, or empty. */
  readonly namespace: string;
}

export interface Cluster {
  readonly context: string;
  /** Throws if the context is unusable, which must not cost the others their results. */
  connect(): Connection;
}

export async function clustersOf(flags: ReadingFlags): Promise<Cluster[]> {
  const config = await Kubeconfig.load(flags.kubeconfig);
  const named = flags.contexts ?? [config.context(flags.context).name];
  return (flags.contexts?.includes("all") ? config.contextNames : named).map((name) => ({
    context: name,
    connect: () => {
      const context = config.context(name);
      return { api: new HttpApi(context), namespace: context.namespace };
    },
  }));
}
