import { ApiError } from "../../kube/errors.ts";
import type { Named } from "../../kube/mirror.ts";
import { Backoff } from "../../util/backoff.ts";
import { messageOf } from "../../util/errors.ts";
import { Alarm, sleep } from "../../util/timers.ts";
import { ClusterWatch, type WatchOptions } from "../follow/cluster-watch.ts";
import type { Cluster, Connection } from "../follow/clusters.ts";
import { describeAbsence } from "../follow/suggest.ts";
import { kindIn, survey } from "../follow/survey.ts";
import { LATE, until } from "../follow/until.ts";
import { EXIT } from "../report/exit-codes.ts";
import { frozen, type Finding } from "../report/finding.ts";
import type { Checkout } from "./checkout.ts";
import { confirmed, Gate, type Position, type Terms } from "./gate.ts";

export interface Quest extends WatchOptions {
  readonly target: Named;
  readonly terms: Terms;
  readonly checkout: Checkout | undefined;
  readonly startedAt: number;
  /** When `--timeout` passes. */
  readonly endsAt: number;
}

/** Where the wait stands in one context, or how it ended there. */
export interface Outcome extends Position {
  readonly context: string;
  readonly elapsed: number;
  /** Why what is known may be out of date. */
  readonly problem?: string;
  /** That there is no such sync, and which there are. */
  readonly absence?: string;
}

/** How long a server that has never answered is tried, in case it is only restarting. */
const START_PATIENCE = 15_000;

/** The wait in one context. */
export class Vigil {
  readonly #cluster: Cluster;
  readonly #quest: Quest;
  readonly #report: (outcome: Outcome) => void;
  readonly #gate: Gate;
  readonly #observe = (): void => this.#takeStock();
  readonly #alarm = new Alarm(this.#observe);
  readonly #over = new AbortController();
  #connection: Connection | undefined;
  #watch: ClusterWatch | undefined;
  #position: Position;
  /** The first ending since the last one was tested. It is caught as it passes, since the next commit may be close. */
  #reached: Position | undefined;
  #wake = (): void => {};
  #startFailure: string | undefined;
  #absence: string | undefined;

  /** `report` is told of each change on the way. */
  constructor(cluster: Cluster, quest: Quest, report: (outcome: Outcome) => void) {
    this.#cluster = cluster;
    this.#quest = quest;
    this.#report = report;
    this.#gate = new Gate(quest.terms);
    this.#position = this.#gate.observe(undefined, Date.now());
  }

  /** Never rejects: what goes wrong in one context is its outcome. */
  async run(): Promise<Outcome> {
    try {
      const ending = await until(this.#quest.endsAt, this.#pursue());
      if (ending === LATE && this.#startFailure) throw new Error(this.#startFailure);
      const position = ending === LATE ? { ...this.#position, code: EXIT.undecided, error: undefined } : ending;
      return this.#outcome({ ...position, finding: position.finding && frozen(position.finding) });
    } catch (error) {
      return this.#outcome({ ...this.#position, finding: undefined, code: EXIT.error, error: messageOf(error) });
    } finally {
      this.#over.abort();
      this.#alarm.cancel();
      this.#quest.checkout?.listeners.delete(this.#observe);
      this.#watch?.stop();
      this.#connection?.api.close();
    }
  }

  async #pursue(): Promise<Position> {
    const { endsAt, checkout } = this.#quest;
    const watch = await this.#start();
    watch.listeners.add(this.#observe);
    checkout?.listeners.add(this.#observe);
    this.#takeStock();
    const backoff = new Backoff(800, 6000);
    for (;;) {
      const reached = this.#reached;
      if (!reached?.finding) {
        if (watch.refusal) throw new Error(watch.refusal);
        await new Promise<void>((resolve) => (this.#wake = resolve));
        continue;
      }
      if (reached.code !== EXIT.succeeded) await watch.awaitCauses((Date.now() + endsAt) / 2);
      try {
        await watch.confirm([reached.finding]);
      } catch {
        this.#over.signal.throwIfAborted();
        await sleep(backoff.next(), this.#over.signal);
        continue;
      }
      this.#reached = undefined;
      this.#takeStock();
      const ending = confirmed(reached, this.#position);
      if (ending) return ending;
    }
  }

  async #start(): Promise<ClusterWatch> {
    const { target, startedAt } = this.#quest;
    const { api } = (this.#connection = this.#cluster.connect());
    const backoff = new Backoff(500, 2000);
    for (;;) {
      let watch: ClusterWatch | undefined;
      try {
        const found = await survey(api, target);
        this.#startFailure = undefined;
        if (found.subjects.length === 0) this.#absence = await describeAbsence(api, target);
        this.#over.signal.throwIfAborted();
        watch = new ClusterWatch(api, found, this.#quest);
        await watch.start();
        return (this.#watch = watch);
      } catch (error) {
        watch?.stop();
        // A server that is coming up refuses requests until it has read its roles and CRDs.
        const passing = mayPass(error) || backoff.failures > 0;
        if (!passing || Date.now() >= startedAt + START_PATIENCE || this.#over.signal.aborted) throw error;
        this.#startFailure = messageOf(error);
        this.#report(this.#outcome(this.#position));
        await sleep(backoff.next(), this.#over.signal);
      }
    }
  }

  #takeStock(): void {
    if (this.#over.signal.aborted) return;
    const now = Date.now();
    const position = (this.#position = this.#gate.observe(this.#subject(), now));
    if (position.code !== EXIT.undecided) this.#reached ??= position;
    this.#alarm.set(position.blockedUntil > now ? position.blockedUntil : Infinity);
    this.#report(this.#outcome(position));
    this.#wake();
  }

  /** A group that a reconciler manages says nothing without its sync: it may be what an earlier one left behind. */
  #subject(): Finding | undefined {
    const findings = this.#watch?.findings().filter(({ sync, group }) => sync ?? !group?.managed) ?? [];
    return findings.find(({ sync }) => sync?.kind === kindIn(this.#quest.target.namespace)) ?? findings[0];
  }

  #outcome(position: Position): Outcome {
    const { target, startedAt } = this.#quest;
    const absence = this.#absence ?? `there is no sync named ${target.name} in namespace ${target.namespace}`;
    return {
      ...position,
      context: this.#cluster.context,
      elapsed: Date.now() - startedAt,
      problem: this.#watch ? this.#watch.problem : (this.#startFailure ?? "the API server has not answered"),
      absence: this.#watch && !position.finding ? absence : undefined,
    };
  }
}

function mayPass(error: unknown): boolean {
  if (!(error instanceof ApiError)) return false;
  return error.code === 0 ? !/CERT|SELF_SIGNED|VERIFY|BadReply/.test(error.reason) : error.code >= 429;
}
