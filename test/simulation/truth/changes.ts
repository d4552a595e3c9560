// Whether what a record says that each rollout changed is what the reconciler did.
import type { Json } from "../cluster/kinds.ts";
import type { Store } from "../cluster/store.ts";
import { REFS, type Name } from "../world/catalog.ts";
import { rolloutId, type Apply, type Ledger } from "./ledger.ts";

const namesIn = (objects: Json[]) => objects.map(({ name }) => name as Name);
const imageOf = (object: Json) => object?.spec.template?.spec.containers[0].image;

const idOf = ({ commit, generation }: Json) => rolloutId(commit, generation);

/** A list may lack what the record calls unknown. Nothing in it may be false. */
export function wrongChanges(rollouts: readonly Json[], { store, ledger }: { store: Store; ledger: Ledger }): string[] {
  // What a rollout changed unseen shows under the next one that is seen to apply the object.
  const accounted = new Set(rollouts.filter(({ changes }) => !changes.unknown.includes("changed")).map(idOf));
  return rollouts.flatMap((rollout) => {
    const id = idOf(rollout);
    const own = ledger.applies.filter((apply) => apply.rollout === id);
    const earlier = ledger.applies.slice(0, own.length > 0 ? ledger.applies.indexOf(own.at(-1)!) : undefined);
    const unseen = earlier.filter((apply) => !accounted.has(apply.rollout));
    // A rollback brings a rollout back, and its applies cannot be told from the first time's.
    const complete = accounted.has(id) && rollouts.filter((each) => idOf(each) === id).length === 1;
    const faults = [
      ...inventedChanges(rollout.changes, changesMadeBy([...unseen, ...own], store)),
      ...(complete ? missedChanges(rollout.changes, changesMadeBy(own, store)) : []),
      ...wrongMembers(rollout.changes, own, ledger),
    ];
    return faults.map((fault) => `rollout ${rollout.number}, of ${id}, ${fault}`);
  });
}

interface Made {
  readonly name: Name;
  /** Its images. An object that is new has none before, and one that is no workload has none at all. */
  readonly before?: string;
  readonly after?: string;
}

function changesMadeBy(applies: readonly Apply[], store: Store): Made[] {
  return applies.flatMap(({ changed }) =>
    [...changed].map(([name, revision]) => {
      const versions = store.versions(REFS[name]);
      const at = versions.findIndex((version) => version.revision === revision);
      const before = versions[at]!.type === "ADDED" ? undefined : imageOf(versions[at - 1]!.object);
      return { name, before, after: imageOf(versions[at]!.object) };
    }),
  );
}

function inventedChanges({ changed }: Json, made: readonly Made[]): string[] {
  const isReal = ({ name, images: [image] = [] }: Json) =>
    (["before", "after"] as const).every((side) =>
      made.some((real) => real.name === name && real[side] === image?.[side]),
    );
  return changed.flatMap((object: Json) => (isReal(object) ? [] : `did not make the change ${JSON.stringify(object)}`));
}

function missedChanges({ changed, added }: Json, made: readonly Made[]): string[] {
  const listed = namesIn([...changed, ...added]);
  return made.flatMap(({ name, before }) => (before && !listed.includes(name) ? `also changed ${name}` : []));
}

function wrongMembers({ added, pruned, unknown, comparedWith }: Json, applies: Apply[], ledger: Ledger): string[] {
  const earlier = comparedWith
    ? ledger.applies.filter(({ rollout }) => rollout.startsWith(`${comparedWith}@`)).map(({ declared }) => declared)
    : [[]];
  const explains = (list: string, said: Name[], from: readonly Name[], to: readonly Name[]) => {
    const real = to.filter((name) => !from.includes(name));
    return said.every((name) => real.includes(name)) && (unknown.includes(list) || said.length === real.length);
  };
  const explained = (list: "added" | "pruned", said: Name[]) =>
    (said.length === 0 && unknown.includes(list)) ||
    earlier.some((before) =>
      applies.some(({ declared }) =>
        list === "added" ? explains(list, said, before, declared) : explains(list, said, declared, before),
      ),
    );
  return (["added", "pruned"] as const).flatMap((list) => {
    const said = namesIn({ added, pruned }[list]);
    return explained(list, said) ? [] : [`has [${said}] as ${list} since ${comparedWith}`];
  });
}
