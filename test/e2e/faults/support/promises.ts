// Holds each write that the server accepted against the version that it was made on.
import { isDeepStrictEqual } from "node:util";
import type { AuditEntry, History } from "../../../support/index.ts";

const list = (value: unknown): any[] => (Array.isArray(value) ? value : []);
const OURS = { reposyncs: ["Stabilizing"], resourcegroups: ["Reconciling", "Stalled"] };

/** What other writers have put in the lists that we replace. */
function foreignPart(status: any, ours: string[]) {
  const entries = list(status?.resourceStatuses).filter((entry) => entry?.strategy ?? entry?.actuation);
  return {
    conditions: list(status?.conditions).filter((condition) => !ours.includes(condition?.type)),
    actuations: entries.map((e) => [e.group, e.kind, e.namespace, e.name, e.strategy, e.actuation].join(" ")).sort(),
  };
}

/** A status without its times, narrowed to these fields. */
function meaning(status: any, fields: string[]) {
  const timeless = (key: string, value: unknown) => (/^last(Update|Transition)Time$/.test(key) ? undefined : value);
  return JSON.parse(
    JSON.stringify(
      fields.map((field) => status?.[field] ?? null),
      timeless,
    ),
  );
}

/** How many of these writes could be checked, and those that undid another writer or changed nothing. */
export function checkWrites(writes: AuditEntry[], history: History): { checked: number; breaches: string[] } {
  const breaches: string[] = [];
  let checked = 0;
  for (const { resource, code, body } of writes.filter(({ code }) => code! < 300)) {
    const version = body.metadata.resourceVersion;
    const at = `${resource} ${body.metadata.name} at version ${version}`;
    if (!version || code !== 200) breaches.push(`${at}: written without a lock`);
    // The record has gaps where the server was down.
    const before = history.versions.find(({ metadata }) => metadata.resourceVersion === version);
    if (!before) continue;
    checked++;
    const ours = OURS[resource as keyof typeof OURS];
    const fields = Object.keys(body.status);
    const after = { ...before.status, ...body.status };
    if (!isDeepStrictEqual(foreignPart(after, ours), foreignPart(before.status, ours))) {
      breaches.push(`${at}: another writer's field changed`);
    }
    if (isDeepStrictEqual(meaning(after, fields), meaning(before.status, fields))) {
      breaches.push(`${at}: nothing changed`);
    }
  }
  return { checked, breaches };
}
