import type { Api } from "../../kube/api.ts";
import { loadContext } from "../../kube/connect.ts";
import { HttpApi } from "../../kube/http/http-api.ts";
import { UserError } from "../../util/errors.ts";

export interface ConnectOptions {
  /** The path of a kubeconfig. Default: `KUBECONFIG`, then `~/.kube/config`, then the pod's service account. */
  readonly kubeconfig?: string;
  /** Default: the kubeconfig's current context. */
  readonly context?: string;
}

/** A connection to one API server, which any number of clients may share. When idle it does not keep Node running. */
export interface Connection {
  /** Ends the connection. Calls in flight, and later ones, reject. */
  close(): void;
}

const open = new WeakMap<Connection, Api>();

/** Reads the configuration. Nothing is sent until the first call of a client. */
export async function connect({ kubeconfig, context }: ConnectOptions = {}): Promise<Connection> {
  if (kubeconfig !== undefined && (typeof kubeconfig !== "string" || kubeconfig.includes("\n"))) {
    throw new UserError("kubeconfig must be the path of a file, not its content; save it and pass the path");
  }
  const api = new HttpApi(await loadContext({ kubeconfig, context }), process.env, { writesAwaitLogin: true });
  const connection: Connection = {
    close: () => {
      open.delete(connection);
      api.close();
    },
  };
  open.set(connection, api);
  return connection;
}

/** @internal */
export function apiOf(connection: Connection): Api {
  const api = open.get(connection);
  if (!api) throw new UserError("the connection is not open; pass the result of `await connect()`, and close it last");
  return api;
}
