// Finds the ConfigMaps and Secrets that a Pod needs and that do not exist.
import type { Api, KubeObject } from "../api.ts";

interface Reference {
  kind: "ConfigMap" | "Secret";
  name: string;
  key?: string;
  optional?: boolean;
}

async function problemWith(api: Api, namespace: string, { kind, name, key, optional }: Reference) {
  if (optional) return undefined;
  const object = await api.find({ apiVersion: "v1", kind, metadata: { namespace, name } });
  if (!object) return `${kind.toLowerCase()} "${name}" not found`;
  if (key && !(key in (object.data ?? {}))) return `couldn't find key ${key} in ${kind} ${namespace}/${name}`;
}

/** The message of a CreateContainerConfigError, if the container would get one. */
export async function environmentError(api: Api, pod: KubeObject, container: any): Promise<string | undefined> {
  const sources = [...(container.envFrom ?? []), ...(container.env ?? []).map(({ valueFrom }: any) => valueFrom ?? {})];
  for (const source of sources) {
    const configMap = source.configMapRef ?? source.configMapKeyRef;
    const secret = source.secretRef ?? source.secretKeyRef;
    if (!configMap && !secret) continue;
    const reference = { kind: configMap ? "ConfigMap" : "Secret", ...(configMap ?? secret) };
    const problem = await problemWith(api, pod.metadata.namespace!, reference);
    if (problem) return problem;
  }
}

/** The message of a FailedMount Event for each volume that cannot be mounted. */
export async function mountErrors(api: Api, pod: KubeObject): Promise<string[]> {
  const errors: string[] = [];
  for (const volume of pod.spec.volumes ?? []) {
    for (const { configMap, secret } of volume.projected?.sources ?? [volume]) {
      if (!configMap && !secret) continue;
      const { name, secretName, optional } = configMap ?? secret;
      const reference: Reference = { kind: configMap ? "ConfigMap" : "Secret", name: name ?? secretName, optional };
      const problem = await problemWith(api, pod.metadata.namespace!, reference);
      if (problem) errors.push(`MountVolume.SetUp failed for volume "${volume.name}" : ${problem}`);
    }
  }
  return errors;
}
