import { monotonicNow, type Clock } from "../../../util/clock.ts";
import { asLogin } from "../../../util/logins.ts";
import { asObject } from "../../../util/json.ts";
import type { Login } from "../credentials.ts";
import type { Context } from "../kubeconfig.ts";
import { clusterInfoOf, execInfoOf, parseExecCredential, pluginOf, type Answer } from "./exec-credential.ts";
import { isInteractive, runPlugin } from "./exec-process.ts";

/** How long a login is used if it has expired on arrival, which means that the issuer's clock differs from ours. */
const LIFETIME_IF_EXPIRED = 60_000;

interface Entry {
  readonly pending: Promise<Login>;
  login?: Login;
}

/** Contexts that would log in the same way share one login, so that nobody is asked twice. */
const logins = new Map<string, Entry>();

/** Gets a login from the context's exec plugin or auth provider, unless there is one that is neither expired nor `rejected`. */
export function logIn(context: Context, clock: Clock, rejected: Login | undefined): Promise<Login> {
  const { exec, "auth-provider": provider } = context.user;
  const clusterInfo = asObject(exec).provideClusterInfo ? clusterInfoOf(context.cluster) : undefined;
  const key = JSON.stringify([exec, clusterInfo, provider, process.env]);
  const known = logins.get(key);
  if (known && (!known.login || (known.login !== rejected && monotonicNow() < known.login.expiresAt))) {
    return known.pending;
  }

  const answer = exec ? askPlugin(context, clusterInfo) : askProvider(context, clock);
  const entry: Entry = {
    pending: answer.then(
      ({ expiry, ...login }) => {
        const left = expiry - clock.now();
        return (entry.login = { ...login, expiresAt: monotonicNow() + (left > 0 ? left : LIFETIME_IF_EXPIRED) });
      },
      (error: unknown) => {
        logins.delete(key);
        throw error;
      },
    ),
  };
  logins.set(key, entry);
  return entry.pending;
}

async function askPlugin({ user }: Context, clusterInfo: object | undefined): Promise<Answer> {
  const plugin = pluginOf(asObject(user.exec));
  const interactive = isInteractive(plugin);
  const info = execInfoOf(plugin, interactive, clusterInfo);
  return asLogin(() => runPlugin(plugin, interactive, info, (output) => parseExecCredential(plugin, output)));
}

async function askProvider(context: Context, clock: Clock): Promise<Answer> {
  const provider = asObject(context.user["auth-provider"]);
  if (provider.name === "oidc") return (await import("./oidc.ts")).oidcToken(context, clock);
  return (await import("./auth-provider.ts")).providerToken(provider, clock);
}
