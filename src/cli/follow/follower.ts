import { referenceKey } from "../../inventory/reference.ts";
import type { Mirror } from "../../kube/mirror.ts";
import type { Engine } from "../../service/engine.ts";
import type { Sync } from "../../stabilizing/sync.ts";
import { Alarm } from "../../util/timers.ts";
import { presentCommit, type Finding, type Subject } from "../report/finding.ts";
import { behindSince, publishedFinding, STALE_AFTER } from "../report/published.ts";
import { LiveJudge, type JudgeOptions } from "./live-judge.ts";

export interface FollowOptions extends JudgeOptions {
  /** Judges the objects even where a condition is published. */
  readonly live: boolean;
  /** Whether the sync's timestamps may show that a condition has long been behind. Otherwise we must see it stay so. */
  readonly backdate: boolean;
}

/** Changes to objects that come within this time are assessed together. */
const BATCH = 20;

/** Follows one sync, or one group that has none: by its published condition while that keeps up, and live otherwise. */
export class Follower {
  readonly #engine: Engine;
  readonly #mirror: Mirror<Sync> | undefined;
  readonly #options: FollowOptions;
  readonly #alarm: Alarm;
  #judge: LiveJudge | undefined;
  #finding: Finding | undefined;
  #behindSince = Infinity;
  #ailing: ReadonlySet<string> = new Set();

  /** `wake` asks for a call of `update`. */
  constructor(engine: Engine, mirror: Mirror<Sync> | undefined, options: FollowOptions, wake: () => void) {
    this.#engine = engine;
    this.#mirror = mirror;
    this.#options = options;
    this.#alarm = new Alarm(wake);
  }

  get finding(): Finding | undefined {
    return this.#finding;
  }

  update(subject: Subject, now: number): void {
    this.#alarm.cancel();
    this.#rememberAiling(subject);
    const published = publishedFinding(subject, this.#ailing);
    const overdueAt = this.#overdueAt(published, now);
    if (!this.#options.live && published.verdict && now < overdueAt) {
      this.close();
      this.#finding = published;
      return this.#alarm.set(overdueAt);
    }
    this.#judge ??= this.#startJudging(subject);
    const { finding, wakeAt } = this.#judge.assess(subject, this.#ailing, now);
    this.#finding = { ...finding, overdue: now >= overdueAt };
    this.#alarm.setNoLaterThan(wakeAt);
  }

  close(): void {
    this.#alarm.cancel();
    if (!this.#judge) return;
    this.#judge.close();
    this.#engine.release(this.#judge.view);
    this.#judge = undefined;
  }

  #overdueAt({ sync, verdict, current, commit }: Finding, now: number): number {
    if (!sync || !verdict) return Infinity;
    const recorded = this.#options.backdate ? behindSince(sync, commit) : Infinity;
    this.#behindSince = current ? Infinity : Math.min(this.#behindSince, recorded, now);
    return this.#behindSince + STALE_AFTER;
  }

  #startJudging(subject: Subject): LiveJudge {
    const changed = (): void => this.#alarm.setNoLaterThan(Date.now() + BATCH);
    return new LiveJudge(this.#engine.retain(subject), this.#mirror, this.#options, changed);
  }

  /** When a new commit arrives, notes which objects the last one left unhealthy. */
  #rememberAiling(subject: Subject): void {
    const last = this.#finding;
    if (!last?.commit || last.commit === presentCommit(subject)) return;
    const unhealthy = last.objects().filter(({ rank, status }) => rank !== undefined && status !== "Current");
    this.#ailing = new Set(unhealthy.filter(({ actuation }) => actuation === "Succeeded").map(referenceKey));
  }
}
