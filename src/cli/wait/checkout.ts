import { Subject, type Observable } from "rxjs";
import { isHash } from "../../engine/report/sync-report.ts";
import { UserError } from "../../util/errors.ts";
import { git, type GitResult } from "../git.ts";
import type { CommitRelation } from "./wait-evaluator.ts";

/** How soon git is asked again about a commit that it did not have. */
const ASK_AGAIN_AFTER = 15_000;

/** The git checkout in the current folder, which tells whether one commit descends from another. */
export class Checkout {
  readonly #changes = new Subject<void>();
  readonly #answers = new Map<string, { readonly relation: CommitRelation; readonly expired?: boolean }>();
  readonly #abort = new AbortController();

  /** Throws unless there is a checkout, and it has the commit. */
  static async open(commit: string | undefined): Promise<Checkout> {
    const checkout = new Checkout();
    const { code, stderr } = await checkout.#git("rev-parse", "--git-dir");
    if (code === "ENOENT") throw new UserError("--or-later needs git, which is not on PATH; install it");
    if (code !== 0) {
      throw new UserError(
        `--or-later needs a git checkout (${stderr.split("\n")[0]}); run it in the synced repository`,
      );
    }
    if (commit !== undefined && !(/^[0-9a-f]{7,}$/.test(commit) && (await checkout.#has(commit)))) {
      throw new UserError(
        `--or-later needs commit ${commit}, which this checkout lacks; run it in the synced repository`,
      );
    }
    return checkout;
  }

  /** Emits when git has answered, and when an answer has expired. `descent` may then give another result. */
  get changes$(): Observable<void> {
    return this.#changes;
  }

  /** The answer so far. If there is none, git is asked in the background. */
  descent(ancestor: string, commit: string): CommitRelation {
    // The commit comes from the cluster and is passed to git as an argument, so it must be a hash and nothing else.
    if (!isHash(commit) || !/^[0-9a-f]+$/.test(ancestor)) return "other";
    const key = `${ancestor} ${commit}`;
    const known = this.#answers.get(key);
    if (known && !known.expired) return known.relation;
    const relation = known?.relation ?? "asking";
    this.#answers.set(key, { relation });
    void this.#ask(ancestor, commit).then((relation) => {
      this.#record(key, relation);
      if (relation === "unknown") setTimeout(() => this.#record(key, relation, true), ASK_AGAIN_AFTER).unref();
    });
    return relation;
  }

  close(): void {
    this.#abort.abort();
  }

  #record(key: string, relation: CommitRelation, expired = false): void {
    this.#answers.set(key, { relation, expired });
    this.#changes.next();
  }

  async #ask(ancestor: string, commit: string): Promise<CommitRelation> {
    // A later commit is mostly pushed after the pipeline made its checkout. This adds objects, and moves no ref.
    if (!(await this.#has(commit))) {
      const quietly = ["--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc"];
      await this.#git("fetch", ...quietly, "origin", commit);
    }
    const { code } = await this.#git("merge-base", "--is-ancestor", ancestor, commit);
    return code === 0 ? "later" : code === 1 ? "other" : "unknown";
  }

  async #has(commit: string): Promise<boolean> {
    return (await this.#git("cat-file", "-e", `${commit}^{commit}`)).code === 0;
  }

  #git(...args: string[]): Promise<GitResult> {
    return git(args, { signal: this.#abort.signal });
  }
}
