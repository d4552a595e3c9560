import { ApiError } from "../../../src/kube/errors.ts";
import type { Json } from "./kinds.ts";

export const RECORD = "RolloutHistory";

/** The sync's RolloutHistory. Nobody watches it, so it is kept apart from the store and its revisions. */
export class Records {
  /** Every version that has been stored. */
  readonly versions: Json[] = [];

  get(): Json {
    if (this.versions.length === 0) throw new ApiError(404, "NotFound", "not found");
    return structuredClone(this.versions.at(-1));
  }

  /** A create if the object has no version, and otherwise an update that is locked to it. */
  put(object: Json): Json | ApiError {
    if (Number(object.metadata.resourceVersion ?? 0) !== this.versions.length) {
      return new ApiError(409, "Conflict", "the object has been modified");
    }
    const resourceVersion = String(this.versions.length + 1);
    this.versions.push({ ...object, metadata: { ...object.metadata, resourceVersion } });
    return this.get();
  }
}
