// A real etcd and kube-apiserver on loopback, with RBAC and an audit log.
import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Api } from "./api.ts";
import { AUDIT_POLICY, AuditLog } from "./audit.ts";
import { Authority, newKeys, pem } from "./certificates.ts";
import { configSyncCrds, installCrd, type CrdSource } from "./crds.ts";
import { namespace as namespaceObject, ROOT_NAMESPACE } from "./objects.ts";
import { freePort, removeFolder, temporaryFolder, type Child } from "./process.ts";
import { startApiServer, startControllerManager, startEtcd, type Layout } from "./servers.ts";
import { bindRole, FULL_RIGHTS_GROUP, grant, Users, type Rule, type User } from "./users.ts";
import { poll } from "./waiting.ts";

export interface ControlPlaneOptions {
  /** Which of Config Sync's CRDs to install. Default: STABILIZER_TEST_CRDS, or else `own`. */
  crds?: CrdSource | "none";
  /** Default true. */
  audit?: boolean;
  /** Runs kube-controller-manager: with the workload controllers, or with those named. */
  controllerManager?: boolean | string[];
  apiServerFlags?: string[];
}

export interface KubeconfigOptions {
  /** Default: the user `stabilizer`, who may do anything. */
  user?: User;
  /** Another address, such as a proxy's. */
  server?: string;
  context?: string;
  namespace?: string;
  /** Replaces the token, as the `user` section of the file. */
  credentials?: object;
  /** Added to the `cluster` section. */
  cluster?: object;
}

const WORKLOAD_CONTROLLERS = [
  "deployment",
  "replicaset",
  "statefulset",
  "daemonset",
  "job",
  "ttl-after-finished",
  "namespace",
  "garbagecollector",
];

export class ControlPlane {
  readonly authority = new Authority();
  /** The API server's certificate and key, for a proxy that stands in for it. */
  readonly tls = this.authority.issue("kube-apiserver");
  readonly ca = this.authority.cert;
  readonly users = new Users();
  readonly folder: string;
  readonly port: number;
  readonly server: string;
  /** A client for the user `admin`, whose requests are not in the audit log. */
  readonly api: Api;
  readonly audit: AuditLog;
  readonly etcdServer: string;
  etcd: Child | undefined;
  apiServer: Child | undefined;
  controllerManager: Child | undefined;
  readonly #layout: Layout;
  readonly #options: ControlPlaneOptions;
  #names = 0;

  constructor(layout: Layout, options: ControlPlaneOptions) {
    this.#layout = layout;
    this.#options = options;
    this.folder = layout.folder;
    this.port = layout.ports.api;
    this.server = `https://127.0.0.1:${this.port}`;
    this.etcdServer = `http://127.0.0.1:${layout.ports.etcd}`;
    this.api = this.client(this.users.admin);
    this.audit = new AuditLog(join(this.folder, "audit.log"), this.api);
  }

  async start() {
    const accounts = newKeys();
    this.writeFile("ca.crt", this.ca);
    this.writeFile("server.crt", this.tls.cert);
    this.writeFile("server.key", this.tls.key);
    this.writeFile("accounts.key", pem(accounts.privateKey));
    this.writeFile("accounts.pub", pem(accounts.publicKey));
    this.writeFile("tokens.csv", this.users.tokenFile());
    this.writeFile("audit-policy.json", JSON.stringify(AUDIT_POLICY));
    await this.startEtcd();
    await this.startApiServer();

    const { crds = (process.env.STABILIZER_TEST_CRDS as CrdSource) || "own", controllerManager } = this.#options;
    await Promise.all([
      this.api.apply(namespaceObject(ROOT_NAMESPACE)),
      bindRole(this.api, { kind: "Group", name: FULL_RIGHTS_GROUP }, "cluster-admin"),
      ...(crds === "none" ? [] : configSyncCrds(crds)).map((definition) => installCrd(this.api, definition)),
    ]);
    if (controllerManager) {
      const controllers = controllerManager === true ? WORKLOAD_CONTROLLERS : controllerManager;
      const kubeconfig = this.kubeconfig({ user: this.users.controllerManager });
      this.controllerManager = await startControllerManager(kubeconfig, controllers);
    }
  }

  async startEtcd() {
    this.etcd = await startEtcd(this.#layout);
    await this.etcd.waitForOutput(/ready to serve client requests/);
    if (this.apiServer && !this.apiServer.exit) await this.#ready();
  }

  async stopEtcd() {
    await this.etcd?.stop("SIGKILL");
  }

  async startApiServer() {
    const { audit = true, apiServerFlags = [] } = this.#options;
    this.apiServer = await startApiServer(this.#layout, audit, apiServerFlags);
    await this.#ready();
  }

  /** Kills by default, since a graceful stop waits up to a minute for open watches. */
  async stopApiServer(signal: NodeJS.Signals = "SIGKILL") {
    await this.apiServer?.stop(signal);
    this.audit.serverStopped();
  }

  async restartApiServer() {
    await this.stopApiServer();
    await this.startApiServer();
  }

  async restartEtcd() {
    await this.stopEtcd();
    await this.startEtcd();
  }

  async #ready() {
    const answers = () => {
      this.apiServer!.assertRunning();
      return this.api.request("GET", "/readyz").catch(() => false);
    };
    await poll("kube-apiserver to be ready", answers, 240_000);
  }

  /** Writes a file that goes away with the control plane, and gives its path. */
  writeFile(name: string, content: string): string {
    const path = join(this.folder, name);
    writeFileSync(path, content, { mode: 0o600 });
    return path;
  }

  /** Writes a kubeconfig and gives its path. */
  kubeconfig(options: KubeconfigOptions = {}): string {
    const { user = this.users.stabilizer, server = this.server, context: name = "test", namespace } = options;
    const cluster = { server, "certificate-authority-data": btoa(this.ca), ...options.cluster };
    const config = {
      apiVersion: "v1",
      kind: "Config",
      "current-context": name,
      clusters: [{ name, cluster }],
      users: [{ name, user: options.credentials ?? { token: user.token } }],
      contexts: [{ name, context: { cluster: name, user: name, namespace } }],
    };
    return this.writeFile(`kubeconfig-${randomUUID().slice(0, 8)}`, JSON.stringify(config, null, 2));
  }

  client({ token }: User): Api {
    return new Api({ server: this.server, ca: this.ca, token });
  }

  /** Creates a namespace that no other test uses. */
  async namespace(prefix = "test"): Promise<string> {
    const name = `${prefix}-${++this.#names}`;
    await this.api.create(namespaceObject(name));
    return name;
  }

  /** Gives a user these rights, in one namespace or everywhere, and waits until they hold. */
  grant(user: User, rules: Rule[], namespace?: string): Promise<void> {
    return grant(this.api, user, rules, namespace);
  }

  /** Creates a service account if need be, and gives a token for it. */
  async serviceAccount(namespace: string, name: string): Promise<User> {
    const account = { apiVersion: "v1", kind: "ServiceAccount", metadata: { namespace, name } };
    if (!(await this.api.find(account))) await this.api.create(account);
    const path = `/api/v1/namespaces/${namespace}/serviceaccounts/${name}/token`;
    const { status } = await this.api.request("POST", path, { spec: { expirationSeconds: 86_400 } });
    return { name: `system:serviceaccount:${namespace}:${name}`, token: status.token };
  }

  async stop() {
    this.api.close();
    await Promise.all([this.controllerManager, this.apiServer, this.etcd].map((child) => child?.stop("SIGKILL")));
    removeFolder(this.folder);
  }
}

export async function startControlPlane(options: ControlPlaneOptions = {}): Promise<ControlPlane> {
  for (let attempt = 1; ; attempt++) {
    const ports = { etcd: await freePort(), etcdPeer: await freePort(), api: await freePort() };
    const plane = new ControlPlane({ folder: temporaryFolder(), ports }, options);
    try {
      await plane.start();
      return plane;
    } catch (error) {
      await plane.stop();
      // Someone else may take a port between our check and the server's start.
      if (attempt === 3 || !/address already in use/.test(String(error))) throw error;
    }
  }
}
