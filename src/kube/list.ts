import { asObject, asObjects, asString, type JsonObject } from "../util/json.ts";
import type { Api, ApiRequest } from "./api.ts";
import { nextSeq, type Seq } from "./cache/sequence.ts";
import { ApiError, hasCode } from "./errors.ts";
import { acceptMetadata, pathOf, type Resource } from "./resource.ts";

export interface ListOptions extends Pick<ApiRequest, "wants"> {
  /** Undefined or empty for the whole cluster. */
  readonly namespace?: string;
  readonly labelSelector?: string;
  readonly fieldSelector?: string;
  readonly metadataOnly?: boolean;
  /** For each request, in milliseconds. @default 60_000 */
  readonly timeout?: number;
  /** The `limit` of each request. @default 250, or 500 for metadata */
  readonly pageSize?: number;
  /** Lets the server answer from its watch cache, which may be behind etcd. `startedSeq` then promises nothing. */
  readonly cached?: boolean;
}

/** Maps an object to the value to keep, or to undefined to drop it. */
export type Transform<T> = (object: JsonObject) => T | undefined;

export interface Listing<T> {
  readonly items: T[];
  readonly resourceVersion: string;
  /** When the list was started. It reflects every write that the server had stored before that. */
  readonly startedSeq: Seq;
}

const RESTARTS = 2;

/** A list, which is consistent unless it is `cached`, read in pages. Only one whole object is in memory at a time. */
export async function list<T>(
  api: Api,
  resource: Resource,
  listOptions: ListOptions,
  transform: Transform<T>,
  signal?: AbortSignal,
): Promise<Listing<T>> {
  const { namespace, labelSelector, fieldSelector, metadataOnly, pageSize = metadataOnly ? 500 : 250 } = listOptions;
  for (let attempt = 0; ; attempt++) {
    const startedSeq = nextSeq();
    const items: T[] = [];
    let token = "";
    const onItem = (object: JsonObject): void => {
      const item = transform(object);
      if (item !== undefined) items.push(item);
    };
    try {
      for (;;) {
        const page = await api.request({
          path: pathOf(resource, namespace),
          // After a continue token expires (410), use larger pages so that the retry finishes in time.
          query: {
            ...{ labelSelector, fieldSelector, limit: String(pageSize * 4 ** attempt), continue: token },
            resourceVersion: listOptions.cached && !token ? "0" : undefined,
          },
          accept: metadataOnly ? acceptMetadata("PartialObjectMetadataList") : undefined,
          timeout: listOptions.timeout,
          onItem,
          wants: listOptions.wants,
          signal,
        });
        // Treating any other reply as an empty list would make every object look deleted.
        if (!("items" in page) && !asString(page.kind).endsWith("List")) {
          throw new ApiError(0, "BadReply", `${api.server} did not answer with a list`);
        }
        asObjects(page.items).forEach(onItem);
        const metadata = asObject(page.metadata);
        token = asString(metadata.continue);
        if (!token) return { items, startedSeq, resourceVersion: asString(metadata.resourceVersion) };
      }
    } catch (error) {
      if (!token || !hasCode(error, 410) || attempt === RESTARTS) throw error;
    }
  }
}
