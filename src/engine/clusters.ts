import { Kubeconfig } from "../kube/config/kubeconfig.ts";
import { commandApi, type ConnectOptions } from "../kube/connect.ts";
import type { RetryingApi } from "../kube/retry.ts";
import { UserError } from "../util/errors.ts";

export interface Connection {
  readonly api: RetryingApi;
  /** The context's own namespace, or empty. */
  readonly namespace: string;
}

export interface Cluster {
  readonly context: string;
  /** How many other contexts the kubeconfig has. */
  readonly otherContexts: number;
  /** Throws if the context is unusable. It is a separate step so that one bad context does not fail the others. */
  connect(): Connection;
}

export interface ClusterChoice extends ConnectOptions {
  /** Several contexts, by name or by glob. The name `all` means every context of the kubeconfig. */
  readonly contexts?: readonly string[];
}

const GLOB = /[*?[]/;

export async function clustersOf(choice: ClusterChoice): Promise<Cluster[]> {
  const config = await Kubeconfig.load(choice.kubeconfig);
  const known = config.contextNames;
  const chosen = choice.contexts ? await expandContexts(choice.contexts, known) : [config.context(choice.context).name];
  return chosen.map((name) => ({
    context: name,
    otherContexts: known.length - 1,
    connect: () => {
      if (GLOB.test(name) && !known.includes(name)) {
        throw new UserError(`no context matches "${name}"; the kubeconfig has ${known.join(", ")}`);
      }
      const context = config.context(name);
      return { api: commandApi(context), namespace: context.namespace };
    },
  }));
}

/** Each context once. A name or a glob that matches none is kept, so that it is reported and not passed over. */
export async function expandContexts(wanted: readonly string[], known: readonly string[]): Promise<string[]> {
  if (wanted.includes("all")) return [...known];
  const expanded = wanted.map(async (pattern) => {
    if (known.includes(pattern) || !GLOB.test(pattern)) return [pattern];
    const { default: picomatch } = await import("picomatch");
    // With `bash`, a star also matches the slashes that the names of EKS and OpenShift contexts have.
    const isMatch = picomatch(pattern, { bash: true, dot: true, nonegate: true, posix: true, windows: false });
    const matches = known.filter((name) => name && isMatch(name));
    return matches.length > 0 ? matches : [pattern];
  });
  return [...new Set((await Promise.all(expanded)).flat())];
}
