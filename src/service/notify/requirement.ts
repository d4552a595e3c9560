import { SYSTEM_NAMESPACE } from "../../configsync/names.ts";
import { getRecord, HOW_TO_INSTALL } from "../../history/store.ts";
import type { Api } from "../../kube/api.ts";
import { hasCode } from "../../kube/errors.ts";
import { UserError } from "../../util/errors.ts";

/** Throws if records cannot be read, since nothing would ever be sent. Any other failure is left to the retries. */
export async function requireHistory(api: Api, namespace = SYSTEM_NAMESPACE): Promise<void> {
  await getRecord(api, { namespace, name: "any" }, new AbortController().signal).catch((error: unknown) => {
    const need = "--notify keeps its deliveries in each sync's RolloutHistory";
    if (hasCode(error, 404)) throw new UserError(`${need}, and that CRD is not installed; run ${HOW_TO_INSTALL}`);
    if (hasCode(error, 403)) throw new UserError(`${need}; grant get, create and update on rollouthistories`);
  });
}
