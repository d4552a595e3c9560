import { referenceKey } from "../../configsync/reference.ts";
import type { Informer } from "../../kube/cache/informer.ts";
import type { Engine } from "../engine.ts";
import type { Sync } from "../../stabilizing/sync.ts";
import { ResettableTimer } from "../../util/timers.ts";
import { presentCommit, type SyncReport, type SyncWithGroup } from "./sync-report.ts";
import { behindSince, publishedReport, STALE_AFTER } from "./published.ts";
import { LocalEvaluator, type ComputeOptions } from "./local-evaluator.ts";

export interface FollowOptions extends ComputeOptions {
  /** Judges the objects even where a condition is published. */
  readonly live: boolean;
  /** Whether the sync's timestamps may show that a condition has long been behind. Otherwise we must see it stay so. */
  readonly backdate: boolean;
}

/** Changes to objects that come within this time are assessed together. */
const BATCH = 20;

/** Follows one sync, or one group that has none: by its published condition while that keeps up, and live otherwise. */
export class SyncReporter {
  readonly #engine: Engine;
  readonly #informer: Informer<Sync> | undefined;
  readonly #options: FollowOptions;
  readonly #timer: ResettableTimer;
  #judge: LocalEvaluator | undefined;
  #report: SyncReport | undefined;
  #behindSince = Infinity;
  #unhealthyBefore: ReadonlySet<string> = new Set();

  /** `wake` asks for a call of `update`. */
  constructor(engine: Engine, informer: Informer<Sync> | undefined, options: FollowOptions, wake: () => void) {
    this.#engine = engine;
    this.#informer = informer;
    this.#options = options;
    this.#timer = new ResettableTimer(wake);
  }

  get report(): SyncReport | undefined {
    return this.#report;
  }

  update(subject: SyncWithGroup, now: number): void {
    this.#timer.cancel();
    this.#rememberAiling(subject);
    const published = publishedReport(subject, this.#unhealthyBefore);
    const overdueAt = this.#overdueAt(published, now);
    if (!this.#options.live && published.verdict && now < overdueAt) {
      this.close();
      this.#report = published;
      return this.#timer.set(overdueAt);
    }
    this.#judge ??= this.#startJudging(subject);
    const { report, requeueAt } = this.#judge.assess(subject, this.#unhealthyBefore, now);
    this.#report = { ...report, overdue: now >= overdueAt };
    this.#timer.setNoLaterThan(requeueAt);
  }

  close(): void {
    this.#timer.cancel();
    if (!this.#judge) return;
    this.#judge.close();
    this.#engine.release(this.#judge.inventory);
    this.#judge = undefined;
  }

  #overdueAt({ sync, verdict, current, commit }: SyncReport, now: number): number {
    if (!sync || !verdict) return Infinity;
    const recorded = this.#options.backdate ? behindSince(sync, commit) : Infinity;
    this.#behindSince = current ? Infinity : Math.min(this.#behindSince, recorded, now);
    return this.#behindSince + STALE_AFTER;
  }

  #startJudging(subject: SyncWithGroup): LocalEvaluator {
    const changed = (): void => this.#timer.setNoLaterThan(Date.now() + BATCH);
    return new LocalEvaluator(this.#engine.retain(subject), this.#informer, this.#options, changed);
  }

  /** When a new commit arrives, notes which objects the last one left unhealthy. */
  #rememberAiling(subject: SyncWithGroup): void {
    const last = this.#report;
    if (!last?.commit || last.commit === presentCommit(subject)) return;
    const unhealthy = last.objects().filter(({ rank, status }) => rank !== undefined && status !== "Current");
    this.#unhealthyBefore = new Set(unhealthy.filter(({ actuation }) => actuation === "Succeeded").map(referenceKey));
  }
}
