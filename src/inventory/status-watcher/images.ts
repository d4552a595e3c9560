import { asObject, asObjects, asString, type JsonObject } from "../../util/json.ts";
import { truncate } from "../../util/text.ts";

/** Each container's name and image. */
export type Images = readonly (readonly [container: string, image: string])[];

const MOST_CONTAINERS = 32;
const NAME_LIMIT = 63;
/** A name of 255 characters, with a tag and a digest. */
const IMAGE_LIMIT = 460;

/** The images of a Pod, or of the Pod template of a workload or a CronJob. Undefined for an object with no containers. */
export function imagesOf(object: JsonObject): Images | undefined {
  const spec = asObject(object.spec);
  const { template } = asObject(asObject(spec.jobTemplate).spec ?? spec);
  const pod = asObject(asObject(template).spec ?? spec);
  const containers = [...asObjects(pod.containers), ...asObjects(pod.initContainers)].slice(0, MOST_CONTAINERS);
  if (containers.length === 0) return undefined;
  return containers.map(({ name, image }) => [
    truncate(asString(name), NAME_LIMIT),
    truncate(asString(image), IMAGE_LIMIT),
  ]);
}
