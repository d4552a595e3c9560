// Takes objects out of one cluster and puts them into another, as a backup of etcd does. The API would give each a new
// uid, generation and managedFields, and the controller reads all three.
import { parse } from "yaml";
import type { Api, ControlPlane, KubeObject, Ref } from "../../support/index.ts";

const HOUR = 3_600_000;
const TIME = /\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ/g;

/** The managedFields of a group's members are left out, being long and not ours. */
export async function snapshot(api: Api, ref: Ref): Promise<KubeObject> {
  const object = await api.get(ref);
  delete object.metadata.resourceVersion;
  if (!/Sync$|^ResourceGroup$/.test(object.kind)) delete object.metadata.managedFields;
  return object;
}

/**
 * Parses a sample, and moves its times, in their order, to one, two, three… hours ago. A deadline can then be put
 * between two that were a second apart, and neither the date nor the speed of the machine matters.
 */
export function withTimesHoursApart(sample: string): any {
  const newestFirst = [...new Set(sample.match(TIME))].sort().reverse();
  const now = Date.now();
  const moved = (time: string) => new Date(now - (newestFirst.indexOf(time) + 1) * HOUR);
  return parse(sample.replace(TIME, (time) => moved(time).toISOString().replace(/\.\d+/, "")));
}

/** Writes objects straight into the control plane's etcd, over any that are there, and waits until they are served. */
export async function restore({ api, etcdServer }: ControlPlane, objects: KubeObject[]) {
  const base64 = (text: string) => Buffer.from(text).toString("base64");
  const put = async (object: KubeObject) => {
    const { namespace, name } = object.metadata;
    const collection = await api.collection(object);
    // Only custom resources have their API group in the key.
    const group = /^(.*\..*\/)/.exec(object.apiVersion)?.[1] ?? "";
    const key = `/registry/${group}${collection.split("/").at(-1)}/${namespace}/${name}`;
    const body = JSON.stringify({ key: base64(key), value: base64(JSON.stringify(object)) });
    const reply = await fetch(`${etcdServer}/v3/kv/put`, { method: "POST", body });
    if (!reply.ok) throw new Error(`etcd refused ${key}: ${await reply.text()}`);
    const { header }: any = await reply.json();
    // The server answers this once its cache has come that far.
    await api.request("GET", `${collection}/${name}?resourceVersion=${header.revision}`);
  };
  await Promise.all(objects.map(put));
}
