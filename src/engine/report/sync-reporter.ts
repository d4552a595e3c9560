import { referenceKey } from "../../configsync/reference.ts";
import { ResettableTimer } from "../../util/timers.ts";
import type { Engine } from "../engine.ts";
import type { SyncSession } from "../sync-session.ts";
import { LocalEvaluator } from "./local-evaluator.ts";
import { behindSince, publishedReport, STALE_AFTER } from "./published.ts";
import type { Selection } from "./selection.ts";
import { presentCommit, type SyncReport, type SyncWithGroup } from "./sync-report.ts";

export interface ReporterOptions {
  /** Computes the status from the objects even where a condition is published. */
  readonly live: boolean;
  /** Whether the sync's timestamps may show that a condition has long been behind. Otherwise we must see it stay so. */
  readonly backdate: boolean;
  readonly selection?: Selection;
}

/** Reports on one sync: from its published condition while that keeps up, and from the engine's status otherwise. */
export class SyncReporter {
  readonly #engine: Engine;
  readonly #session: SyncSession;
  readonly #options: ReporterOptions;
  readonly #overdueTimer: ResettableTimer;
  #local: LocalEvaluator | undefined;
  #report: SyncReport | undefined;
  #behindSince = Infinity;
  #unhealthyBefore: ReadonlySet<string> = new Set();

  /** `overdue` is called when the published condition has been behind for too long, and `update` must be called. */
  constructor(engine: Engine, session: SyncSession, options: ReporterOptions, overdue: () => void) {
    this.#engine = engine;
    this.#session = session;
    this.#options = options;
    this.#overdueTimer = new ResettableTimer(overdue, engine.clock);
  }

  get report(): SyncReport | undefined {
    return this.#report;
  }

  update(now: number): void {
    const { reference, sync } = this.#session;
    const { namespace, name } = reference;
    const subject = { namespace, name, sync, group: this.#engine.informers.groups.main.get(reference) };
    this.#rememberUnhealthy(subject);
    const published = publishedReport(subject, this.#unhealthyBefore);
    const overdueAt = this.#overdueAt(published, now);
    if (!this.#options.live && published.verdict && now < overdueAt) {
      this.close();
      this.#report = published;
      return this.#overdueTimer.set(overdueAt);
    }
    this.#overdueTimer.cancel();
    this.#local ??= new LocalEvaluator(this.#engine, this.#session, this.#options.selection);
    this.#report = { ...this.#local.report(published, this.#unhealthyBefore, now), overdue: now >= overdueAt };
  }

  close(): void {
    this.#overdueTimer.cancel();
    this.#local?.close();
    this.#local = undefined;
  }

  #overdueAt({ sync, verdict, current, commit }: SyncReport, now: number): number {
    if (!sync || !verdict) return Infinity;
    const recorded = this.#options.backdate ? behindSince(sync, commit) : Infinity;
    this.#behindSince = current ? Infinity : Math.min(this.#behindSince, recorded, now);
    return this.#behindSince + STALE_AFTER;
  }

  /** When a new commit arrives, notes which objects the last one left unhealthy. */
  #rememberUnhealthy(subject: SyncWithGroup): void {
    const last = this.#report;
    if (!last?.commit || last.commit === presentCommit(subject)) return;
    const unhealthy = last.objects().filter(({ rank, status }) => rank !== undefined && status !== "Current");
    this.#unhealthyBefore = new Set(unhealthy.filter(({ actuation }) => actuation === "Succeeded").map(referenceKey));
  }
}
