import type { Api } from "../../kube/api.ts";
import { hasCode } from "../../kube/errors.ts";
import { segment } from "../../kube/resource.ts";
import { asArray } from "../../util/json.ts";

/** A class may be created after its claims, so an answer is cached only briefly. */
const LIFETIME = 2000;

/** Finds out whether an unbound claim is merely waiting for a Pod to use it. */
export class ClaimBindings {
  readonly #api: Api;
  readonly #classes = new Map<string, Promise<boolean>>();
  #mayReadClasses: boolean;

  constructor(api: Api, confined: boolean) {
    this.#api = api;
    this.#mayReadClasses = !confined;
  }

  async waitsForConsumer(storageClass: string, namespace: string, uid: string): Promise<boolean> {
    if (this.#mayReadClasses && storageClass) {
      try {
        return await this.#byClass(storageClass);
      } catch (error) {
        if (!hasCode(error, 403)) throw error;
        this.#mayReadClasses = false;
      }
    }
    // A tenant cannot read classes, but the volume controller repeats this Event on the claim for as long as it waits.
    const events = await this.#api.request({
      path: `/api/v1/namespaces/${segment(namespace)}/events`,
      query: { fieldSelector: `involvedObject.uid=${uid},reason=WaitForFirstConsumer`, limit: "1" },
      timeout: 10_000,
    });
    return asArray(events.items).length > 0;
  }

  #byClass(name: string): Promise<boolean> {
    let answer = this.#classes.get(name);
    if (!answer) {
      answer = this.#api
        .request({ path: `/apis/storage.k8s.io/v1/storageclasses/${segment(name)}`, timeout: 10_000 })
        .then(({ volumeBindingMode }) => volumeBindingMode === "WaitForFirstConsumer")
        .finally(() => setTimeout(() => this.#classes.delete(name), LIFETIME).unref());
      this.#classes.set(name, answer);
    }
    return answer;
  }
}
