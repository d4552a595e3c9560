// How etcd, kube-apiserver and kube-controller-manager are started for a test.
import { join } from "node:path";
import { Child } from "./process.ts";
import { findProgram } from "./programs.ts";

export interface Layout {
  folder: string;
  ports: { etcd: number; etcdPeer: number; api: number };
}

const flags = (values: Record<string, string | number>) =>
  Object.entries(values).map(([name, value]) => `--${name}=${value}`);

export async function startEtcd({ folder, ports }: Layout): Promise<Child> {
  const program = await findProgram("etcd");
  const { stdout, stderr } = await new Child(program, ["--help"]).waitForExit();
  const firstKnown = (...choices: string[]) =>
    choices.filter((flag) => (stdout + stderr).includes(flag.split("=")[0]!)).slice(0, 1);
  const [client, peer] = [ports.etcd, ports.etcdPeer].map((port) => `http://127.0.0.1:${port}`) as [string, string];
  return new Child(program, [
    ...flags({
      "data-dir": join(folder, "etcd"),
      "listen-client-urls": client,
      "advertise-client-urls": client,
      "listen-peer-urls": peer,
      "initial-advertise-peer-urls": peer,
      "initial-cluster": `default=${peer}`,
      "heartbeat-interval": 30,
      "election-timeout": 150,
    }),
    ...firstKnown("--unsafe-no-fsync"),
    // Without progress notifications, the watch cache of a quiet kind never catches up with etcd 3.4.
    ...firstKnown("--watch-progress-notify-interval=500ms", "--experimental-watch-progress-notify-interval=500ms"),
  ]);
}

export async function startApiServer({ folder, ports }: Layout, audit: boolean, extra: string[]): Promise<Child> {
  const file = (name: string) => join(folder, name);
  const auditing = {
    "audit-policy-file": file("audit-policy.json"),
    "audit-log-path": file("audit.log"),
    "audit-log-maxsize": 100_000,
  };
  return new Child(await findProgram("kube-apiserver"), [
    ...flags({
      "etcd-servers": `http://127.0.0.1:${ports.etcd}`,
      "bind-address": "127.0.0.1",
      "advertise-address": "127.0.0.1",
      "secure-port": ports.api,
      "endpoint-reconciler-type": "none",
      "cert-dir": folder,
      "tls-cert-file": file("server.crt"),
      "tls-private-key-file": file("server.key"),
      "client-ca-file": file("ca.crt"),
      "token-auth-file": file("tokens.csv"),
      "authorization-mode": "RBAC",
      "service-account-issuer": "https://kubernetes.default.svc",
      "service-account-key-file": file("accounts.pub"),
      "service-account-signing-key-file": file("accounts.key"),
      "service-cluster-ip-range": "10.0.0.0/16",
      // These two wait for controllers that most tests do not run.
      "disable-admission-plugins": "ServiceAccount,StorageObjectInUseProtection",
      // etcd 3.4 is too old for streaming lists.
      "feature-gates": "WatchList=false",
      ...(audit ? auditing : {}),
    }),
    ...extra,
  ]);
}

export async function startControllerManager(kubeconfig: string, controllers: string[]): Promise<Child> {
  const values = { kubeconfig, controllers: controllers.join(","), "leader-elect": "false", "secure-port": 0 };
  // At the default of 20 requests a second, tests that share a control plane would wait for each other.
  const rate = { "kube-api-qps": 500, "kube-api-burst": 1000 };
  return new Child(await findProgram("kube-controller-manager"), flags({ ...values, ...rate }));
}
