// A sharded inventory as the API server has it, read with none of the product's code.
import { expect } from "vitest";
import type { ControlPlane, KubeObject } from "../../support/index.ts";
import { commitOf, member } from "../library/flavours.ts";

export const SHARD_LABEL = "config-sync-stabilizer/shard-of";
export const MANIFEST = "config-sync-stabilizer/shards";

/** ConfigMaps `settings-FROM` up to, but not including, `settings-TO`. */
export const settings = (namespace: string, from: number, to: number, extra = {}) =>
  Array.from({ length: to - from }, (_, index) => member(namespace, `settings-${from + index}`, extra));

export const APPLIED = { actuation: "Succeeded" } as const;

export async function storedInventory(plane: ControlPlane, namespace: string, name = "repo-sync") {
  const groups = await plane.api.list("kpt.dev/v1alpha1", "ResourceGroup", namespace);
  const root = groups.find(({ metadata }) => metadata.name === name);
  const listed = new Set((root?.spec?.subgroups ?? []).map((subgroup) => subgroup.name));
  const labelled = groups.filter(({ metadata }) => metadata.labels?.[SHARD_LABEL]);
  const shards = labelled.filter(({ metadata }) => listed.has(metadata.name));
  const parts: KubeObject[] = root ? [root, ...shards] : [];
  const { observedGeneration, observedGenerations } = root?.status ?? {};
  return {
    root: root!,
    shards,
    orphans: labelled.filter((shard) => !shards.includes(shard)).map(({ metadata }) => metadata.name),
    commit: root && commitOf(root),
    open: ![observedGeneration, observedGenerations?.reconciler].includes(root?.metadata.generation ?? NaN),
    /** The name of the group that lists each object, by the object's name. */
    places: new Map<string, string>(
      parts.flatMap(({ metadata, spec }) => (spec?.resources ?? []).map((object) => [object.name, metadata.name])),
    ),
    /** `name actuation` of each entry, sorted. */
    actuations: parts
      .flatMap(({ status }) => status?.resourceStatuses ?? [])
      .map((entry) => `${entry.name} ${entry.actuation}`)
      .sort(),
  };
}

export const actuationsOf = (objects: { name: string; actuation?: string }[]) =>
  objects.map(({ name, actuation = "Pending" }) => `${name} ${actuation}`).sort();

/** The inventory is whole, holds exactly these objects, and has no orphan. */
export async function expectInventory(plane: ControlPlane, namespace: string, commit: string, objects: any[]) {
  const stored = await storedInventory(plane, namespace);
  expect(stored).toMatchObject({ commit, open: false, orphans: [], actuations: actuationsOf(objects) });
  expect([...stored.places.keys()].sort()).toEqual(objects.map(({ name }) => name).sort());
  return stored;
}
