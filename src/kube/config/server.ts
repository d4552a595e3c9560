import { UserError } from "../../util/errors.ts";
import { asString } from "../../util/json.ts";
import type { Context } from "./kubeconfig.ts";

/** The address of a context's API server. With no scheme, it is plain HTTP only if nothing in the context needs TLS. */
export function serverOf({ name, cluster, user }: Context): URL {
  const server = asString(cluster.server);
  const needsTls = [...Object.entries(cluster), ...Object.entries(user)].some(
    ([field, value]) => value && /^(certificate-|insecure-|tls-|client-|token|username|exec|auth-)/.test(field),
  );
  const address = server.includes("://") ? server : `${needsTls ? "https" : "http"}://${server}`;
  if (/^https?:/i.test(address) && URL.canParse(address)) return new URL(address);
  throw new UserError(`the server of context "${name}" is not an HTTP address: ${server}; mend the kubeconfig`);
}
