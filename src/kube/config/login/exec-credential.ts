// What is said to an exec plugin and what it answers: the ExecCredential of client.authentication.k8s.io.
import { asArray, asObject, asObjects, asString, isObject, type JsonObject } from "../../../util/json.ts";
import { dataOrFile } from "../user.ts";

const INTERACTIVE_MODES = ["Never", "IfAvailable", "Always"] as const;
const CLUSTER_EXTENSION = "client.authentication.k8s.io/exec";

/** The `exec` of a kubeconfig's user. */
export interface Plugin {
  readonly command: string;
  readonly args: readonly string[];
  readonly env: Readonly<Record<string, string>>;
  readonly apiVersion: string;
  readonly interactiveMode: (typeof INTERACTIVE_MODES)[number];
  readonly installHint: string;
}

export interface Answer {
  readonly token?: string;
  readonly cert?: string;
  readonly key?: string;
  /** A timestamp, or Infinity. */
  readonly expiry: number;
}

export function pluginOf(exec: JsonObject): Plugin {
  const command = asString(exec.command);
  if (!command) throw new Error("the exec plugin has no command; mend the kubeconfig");
  const interactiveMode = INTERACTIVE_MODES.find((mode) => mode === (exec.interactiveMode || "IfAvailable"));
  if (!interactiveMode) {
    throw new Error(`the interactiveMode of the exec plugin ${command} must be one of ${INTERACTIVE_MODES.join(", ")}`);
  }
  return {
    command,
    args: asArray(exec.args).map(String),
    env: Object.fromEntries(asObjects(exec.env).map(({ name, value }) => [asString(name), String(value ?? "")])),
    apiVersion: asString(exec.apiVersion),
    interactiveMode,
    installHint: asString(exec.installHint),
  };
}

/** What `provideClusterInfo` provides. A field that is not set is undefined, and so is left out of the JSON. */
export function clusterInfoOf(cluster: JsonObject): object {
  const authority = dataOrFile(cluster, "certificate-authority");
  return {
    server: cluster.server,
    "tls-server-name": cluster["tls-server-name"] || undefined,
    "insecure-skip-tls-verify": cluster["insecure-skip-tls-verify"] || undefined,
    "certificate-authority-data": authority ? Buffer.from(authority).toString("base64") : undefined,
    "proxy-url": cluster["proxy-url"] || undefined,
    "disable-compression": cluster["disable-compression"] || undefined,
    config: asObjects(cluster.extensions).find(({ name }) => name === CLUSTER_EXTENSION)?.extension ?? null,
  };
}

/** The value of `KUBERNETES_EXEC_INFO`. */
export function execInfoOf({ apiVersion }: Plugin, interactive: boolean, cluster: object | undefined): string {
  return JSON.stringify({ kind: "ExecCredential", apiVersion, spec: { cluster, interactive } });
}

/** No error quotes the output, which may hold a token. */
export async function parseExecCredential({ command, apiVersion }: Plugin, output: string): Promise<Answer> {
  const fault = (text: string): Error => new Error(`the exec plugin ${command} ${text}`);
  const answer = await parseJsonOrYaml(output);
  if (!isObject(answer) || !isObject(answer.status)) throw fault("did not print an ExecCredential with a status");
  if (apiVersion && answer.apiVersion && answer.apiVersion !== apiVersion) {
    throw fault(`answered in ${asString(answer.apiVersion)}, but its apiVersion in the kubeconfig is ${apiVersion}`);
  }
  const status = asObject(answer.status);
  const [token, cert, key] = [status.token, status.clientCertificateData, status.clientKeyData].map(asString);
  if (!cert !== !key) throw fault("gave only one of a certificate and its key");
  if (!token && !cert) throw fault("gave neither a token nor a certificate");
  const expiry = status.expirationTimestamp ? Date.parse(asString(status.expirationTimestamp)) : Infinity;
  if (Number.isNaN(expiry)) throw fault("gave an expirationTimestamp that is not in RFC 3339 format");
  return { token: token?.trim(), cert: cert || undefined, key, expiry };
}

async function parseJsonOrYaml(text: string): Promise<unknown> {
  try {
    return JSON.parse(text);
  } catch {
    const document = (await import("yaml")).default.parseDocument(text, { logLevel: "silent" });
    return document.errors.length > 0 ? undefined : document.toJS();
  }
}
