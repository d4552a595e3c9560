import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { decodeText } from "../../util/decode.ts";
import { messageOf, UserError } from "../../util/errors.ts";
import { asObject, asObjects, asString, isObject, type JsonObject } from "../../util/json.ts";

/** One context, with its cluster and user under the kubeconfig's field names. Every path is absolute. */
export interface Context {
  readonly name: string;
  /** The context's default namespace, or the pod's own. Empty if it has none. */
  readonly namespace: string;
  readonly cluster: JsonObject;
  readonly user: JsonObject;
  /** Where the user is written, if it has an auth provider, whose tokens are saved there. */
  readonly userSource?: { readonly file: string; readonly name: string };
}

type Section = "clusters" | "users" | "contexts";

const SERVICE_ACCOUNT = "/var/run/secrets/kubernetes.io/serviceaccount";
const PATH_FIELDS = ["certificate-authority", "client-certificate", "client-key", "tokenFile"];

/** Kubeconfig files, merged as kubectl merges them: the first to set a name or the current context wins. */
export class Kubeconfig {
  readonly #sections: Record<Section, Map<string, JsonObject>> = {
    clusters: new Map(),
    users: new Map(),
    contexts: new Map(),
  };
  readonly #userFiles = new Map<string, string>();
  #current = "";

  /** Reads the given file, else `KUBECONFIG`, else `~/.kube/config`, else the pod's service account. */
  static async load(file?: string, env = process.env, serviceAccount = SERVICE_ACCOUNT): Promise<Kubeconfig> {
    const config = new Kubeconfig();
    const listed = (env.KUBECONFIG ?? "").split(delimiter).filter(Boolean);
    const candidates = listed.length > 0 ? listed : [join(env.HOME ?? homedir(), ".kube", "config")];
    const files = file ? [file] : candidates.filter((candidate) => existsSync(candidate));
    for (const path of files) config.#merge(await readKubeconfig(path), dirname(resolve(path)), resolve(path));
    if (config.contextNames.length > 0) return config;

    const pod = file ? undefined : inCluster(env, serviceAccount);
    if (pod) {
      config.#merge(pod, serviceAccount);
      return config;
    }
    const found = files.length > 0 ? `${files.join(", ")} has no context` : `no kubeconfig at ${candidates.join(", ")}`;
    throw new UserError(`${found}, and no service account to fall back on; pass --kubeconfig or set KUBECONFIG`);
  }

  get contextNames(): string[] {
    return [...this.#sections.contexts.keys()];
  }

  get currentContext(): string {
    return this.#current;
  }

  context(name = this.#current): Context {
    const choices = `pass --context with one of: ${this.contextNames.join(", ")}`;
    if (!name) throw new UserError(`the kubeconfig has no current context; ${choices}`);
    const context = this.#sections.contexts.get(name);
    if (!context) throw new UserError(`the kubeconfig has no context "${name}"; ${choices}`);

    const cluster = this.#sections.clusters.get(asString(context.cluster));
    if (!cluster?.server) {
      throw new UserError(
        `context "${name}" names the cluster "${asString(context.cluster)}", which has no server in the kubeconfig; add it`,
      );
    }
    const user = context.user ? this.#sections.users.get(asString(context.user)) : {};
    if (!user) {
      throw new UserError(
        `context "${name}" names the user "${asString(context.user)}", which is not in the kubeconfig; add it`,
      );
    }
    const file = user["auth-provider"] ? this.#userFiles.get(asString(context.user)) : undefined;
    const userSource = file ? { file, name: asString(context.user) } : undefined;
    return { name, namespace: asString(context.namespace), cluster, user, userSource };
  }

  #merge(document: JsonObject, folder: string, file = ""): void {
    this.#current ||= nameOf(document["current-context"]);
    for (const [section, entries] of Object.entries(this.#sections)) {
      for (const entry of asObjects(document[section])) {
        const name = nameOf(entry.name);
        if (entries.has(name)) continue;
        entries.set(name, withAbsolutePaths(asObject(entry[section.slice(0, -1)]), folder));
        if (section === "users") this.#userFiles.set(name, file);
      }
    }
  }
}

/** YAML reads an unquoted `name: 1` as a number. */
function nameOf(value: unknown): string {
  return typeof value === "number" ? String(value) : asString(value);
}

function withAbsolutePaths(entry: JsonObject, folder: string): JsonObject {
  const result = { ...entry };
  for (const field of PATH_FIELDS) if (entry[field]) result[field] = resolve(folder, asString(entry[field]));
  for (const field of ["cluster", "user"]) if (field in entry) result[field] = nameOf(entry[field]);
  const command = asString(asObject(entry.exec).command);
  // A bare command is looked up on PATH.
  if (/[\\/]/.test(command)) result.exec = { ...asObject(entry.exec), command: resolve(folder, command) };
  return result;
}

async function readKubeconfig(path: string): Promise<JsonObject> {
  let text: string;
  try {
    text = decodeText(readFileSync(path), "YAML or JSON");
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    const cause = code === "ENOENT" ? "no such file" : messageOf(error);
    throw new UserError(`cannot read the kubeconfig ${path}: ${cause}; check --kubeconfig and KUBECONFIG`);
  }
  const document = (await parse(text, path)) ?? {};
  if (!isObject(document)) throw new UserError(`${path} is not a kubeconfig; check --kubeconfig and KUBECONFIG`);
  return document;
}

async function parse(text: string, path: string): Promise<unknown> {
  try {
    return JSON.parse(text);
  } catch {
    const { parseAllDocuments } = (await import("yaml")).default;
    for (const document of parseAllDocuments(text, { merge: true, uniqueKeys: false, logLevel: "silent" })) {
      // The parser's own message quotes the lines around the error, which may contain a token.
      const line = document.errors[0]?.linePos?.[0].line;
      if (line) throw new UserError(`the kubeconfig ${path} is not valid YAML at line ${line}; mend it`);
      const content: unknown = document.toJS();
      if (content !== null) return content;
    }
    return undefined;
  }
}

function inCluster(env: NodeJS.ProcessEnv, folder: string): JsonObject | undefined {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = env;
  if (!host || !port || !existsSync(join(folder, "token"))) return undefined;
  const name = "in-cluster";
  const server = `https://${host.includes(":") ? `[${host}]` : host}:${port}`;
  const namespaceFile = join(folder, "namespace");
  const namespace = existsSync(namespaceFile) ? decodeText(readFileSync(namespaceFile), namespaceFile).trim() : "";
  return {
    "current-context": name,
    clusters: [{ name, cluster: { server, "certificate-authority": "ca.crt", "disable-compression": true } }],
    users: [{ name, user: { tokenFile: "token" } }],
    contexts: [{ name, context: { cluster: name, user: name, namespace } }],
  };
}
