import type { Agent } from "node:http";
import type { RequestOptions } from "node:https";
import { KubeConfig } from "@kubernetes/client-node/dist/config.js";
import { messageOf } from "../../util/errors.ts";
import { asArray, asObject, asString, type JsonObject } from "../../util/json.ts";
import { sleep } from "../../util/timers.ts";
import type { Credentials } from "./credentials.ts";
import type { Context } from "./kubeconfig.ts";

/** Long enough to log in through a browser. */
const PLUGIN_TIMEOUT = 120_000;

/** Adds what client-node provides to a context's credentials: exec plugins, auth providers and proxies. */
export function withPlugins(context: Context, proxy: string): (credentials: Credentials) => Promise<Credentials> {
  const { cluster, user } = context;
  const server = asString(cluster.server);
  const config = new KubeConfig();
  config.loadFromClusterAndUser(
    // client-node refuses an http:// server unless skipTLSVerify is set.
    { name: "cluster", server, proxyUrl: proxy || undefined, skipTLSVerify: server.startsWith("http:") },
    { name: "user", exec: user.exec ? execOf(context) : undefined, authProvider: user["auth-provider"] },
  );

  return async ({ headers, tls }) => {
    const options: RequestOptions = { ...tls, headers: {} };
    const finished = new AbortController();
    const timeout = sleep(PLUGIN_TIMEOUT, finished.signal).then(() => Promise.reject(new Error("it did not finish")));
    try {
      await Promise.race([config.applyToHTTPSOptions(options), timeout]);
    } catch (error) {
      throw new Error(describeFailure(asObject(user.exec), error), { cause: error });
    } finally {
      finished.abort();
    }
    const authorization = asString(asObject(options.headers).Authorization);
    return {
      headers: authorization ? { authorization, ...headers } : headers,
      tls: { ...tls, cert: options.cert as string | undefined, key: options.key as string | undefined },
      proxyAgent: proxy ? (options.agent as Agent) : undefined,
    };
  };
}

/** client-node does not pass `KUBERNETES_EXEC_INFO`, from which plugins learn which API version to answer in. */
function execOf({ cluster, user }: Context): JsonObject {
  const exec = asObject(user.exec);
  const { server, "certificate-authority-data": authority } = cluster;
  const about = exec.provideClusterInfo ? { server, "certificate-authority-data": authority } : undefined;
  const info = { apiVersion: exec.apiVersion, kind: "ExecCredential", spec: { interactive: false, cluster: about } };
  const env = [...asArray(exec.env), { name: "KUBERNETES_EXEC_INFO", value: JSON.stringify(info) }];
  return { ...exec, args: asArray(exec.args), env };
}

function describeFailure(exec: JsonObject, error: unknown): string {
  const plugin = exec.command ? `the exec plugin ${asString(exec.command)}` : "the auth provider or proxy";
  if (asObject(error).code === "ENOENT") return `${plugin} is not installed. ${asString(exec.installHint)}`;
  // The parser's message would quote the plugin's output, which may hold a token.
  if (error instanceof SyntaxError || error instanceof TypeError) return `${plugin} gave no usable credential`;
  return `${plugin} failed: ${messageOf(error) || "it gave no reason"}`;
}
