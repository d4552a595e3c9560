import { GROUPS, SYNCS } from "../../configsync/names.ts";
import { openApi } from "../../kube/connect.ts";
import { hasCode } from "../../kube/errors.ts";
import { CRDS, pathOf } from "../../kube/resource.ts";
import { crdNameOf } from "../../kube/schema.ts";
import { UserError } from "../../util/errors.ts";
import { edit } from "./edit.ts";
import { groupExtension, syncExtension } from "./extension.ts";
import type { ExtendFlags } from "./flags.ts";
import { print, warn } from "./print.ts";

const EXTENSIONS = [
  { name: crdNameOf(GROUPS), decide: groupExtension },
  ...Object.values(SYNCS).map((resource) => ({ name: crdNameOf(resource), decide: syncExtension })),
];

export async function extend(flags: ExtendFlags): Promise<void> {
  const api = await openApi(flags);
  const found = await Promise.all(
    EXTENSIONS.map(async ({ name, decide }) => {
      const crd = await api.request({ path: pathOf(CRDS, undefined, name) }).catch((error: unknown) => {
        if (!hasCode(error, 404)) throw error;
      });
      // `decide` throws for a CRD that cannot be extended, so call it on all of them before changing any.
      if (crd) decide(crd);
      return { name, decide, crd };
    }),
  );
  if (!found.some(({ crd }) => crd)) {
    throw new UserError(`${api.server} has none of Config Sync's CRDs; install Config Sync, or check --context`);
  }

  for (const { name, decide, crd } of found) {
    if (!crd) {
      warn(`the CRD ${name} is not installed`);
      continue;
    }
    const made = await edit(api, { resource: CRDS, decide, dryRun: flags.dryRun }, crd);
    const verb = flags.dryRun ? "would add" : "added";
    print(`${name}: ${made ? `${verb} ${made.parts.join(", ")}` : "already extended"}`);
  }
}
