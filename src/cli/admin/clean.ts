import PQueue from "p-queue";
import { GROUPS, SYNCS } from "../../configsync/names.ts";
import type { Api } from "../../kube/api.ts";
import { openApi } from "../../kube/connect.ts";
import { hasCode } from "../../kube/errors.ts";
import { list } from "../../kube/list.ts";
import { identityOf, keyOf } from "../../kube/resource.ts";
import { messageOf, UserError } from "../../util/errors.ts";
import type { JsonObject } from "../../util/json.ts";
import { edit, type Editor } from "./edit.ts";
import type { CleanFlags } from "./flags.ts";
import { groupLeftovers, syncLeftovers } from "./leftovers.ts";
import { print } from "./print.ts";

const KINDS = [
  ...Object.values(SYNCS).map((resource) => ({ resource, decide: syncLeftovers })),
  { resource: GROUPS, decide: groupLeftovers },
];

/** Continues after a failure and reports it at the end, so that as many stale conditions as possible are removed. */
export async function clean(flags: CleanFlags): Promise<void> {
  const api = await openApi(flags);
  const queue = new PQueue({ concurrency: 8 });
  const failures: string[] = [];
  let cleaned = 0;

  for (const kind of KINDS) {
    const editor = { ...kind, subresource: "status", dryRun: flags.dryRun };
    const objects = await withLeftovers(api, editor, flags.namespace).catch((error: unknown) => {
      if (!hasCode(error, 403)) throw error;
      failures.push(messageOf(error));
      return [];
    });
    const lines = await queue.addAll(
      objects.map((object) => async () => {
        const subject = `${kind.resource.kind} ${keyOf(identityOf(object))}`;
        const made = await edit(api, editor, object).catch((error: unknown) => {
          if (!hasCode(error, 404)) failures.push(`${subject}: ${messageOf(error)}`);
        });
        return made && `${subject}: ${flags.dryRun ? "would remove" : "removed"} ${made.parts.join(" and ")}`;
      }),
    );
    for (const line of lines) {
      if (!line) continue;
      print(line);
      cleaned++;
    }
  }

  if (failures.length > 0) {
    const more = failures.length > 1 ? ` (and ${failures.length - 1} more)` : "";
    throw new UserError(`not everything was cleaned: ${failures[0]}${more}; check your rights, or pass --namespace`);
  }
  if (cleaned === 0) print("nothing to clean");
}

async function withLeftovers(api: Api, editor: Editor, namespace: string | undefined): Promise<JsonObject[]> {
  try {
    const transform = (object: JsonObject): JsonObject | undefined => editor.decide(object) && object;
    return (await list(api, editor.resource, { namespace, pageSize: 50 }, transform)).items;
  } catch (error) {
    // The CRD is gone, and its objects with it.
    if (hasCode(error, 404)) return [];
    throw error;
  }
}
