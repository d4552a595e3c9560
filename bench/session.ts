// One program on one loaded control plane, and what is measured of it.
import { setTimeout as delay } from "node:timers/promises";
import { setHealth, type AuditEntry, type Child, type ControlPlane, type User } from "../test/support/index.ts";
import { replayColdStart } from "./bare-client.ts";
import { Board, type State } from "./board.ts";
import type { Contender } from "./contenders.ts";
import { cpuSeconds, spreadOf, type Spread } from "./usage.ts";
import { inParallel, range, resetStatuses, type Tenant } from "./workloads.ts";

export interface ColdStart {
  /** Until every status is published, and until the last condition is. */
  readonly seconds: number;
  readonly conditionSeconds?: number;
  readonly cpuSeconds: number;
  /** Of kube-apiserver and etcd together. */
  readonly serverCpuSeconds: number;
  /** Gets, lists, watches and discovery, but for those of history. */
  readonly reads: number;
  readonly statusWrites: number;
  readonly events: number;
  /** Whether it was cut short. */
  readonly unfinished: boolean;
  readonly mostWritesToOneObject: number;
}

export interface Latency {
  readonly groupMs: Spread;
  readonly conditionMs?: Spread;
}

/** Longer than the controller's pacing of one object's writes, so that each change comes after a quiet spell. */
export const QUIET = 1100;
const CHURN_UPDATES = 2000;
/** V8 gives memory back with up to three full collections. They start at most 108 s after the collection before. */
const COLLECTED_AFTER = 112_000;
/** The most syncs that are timed in a round. */
const SYNCS_TIMED = 100;

export const isRead = ({ verb, resource }: AuditEntry): boolean =>
  ["get", "list", "watch"].includes(verb) && resource !== "rollouthistories";

export class Session {
  readonly user: User;
  readonly groups: Board;
  readonly syncs: Board;
  readonly child: Child;
  readonly #plane: ControlPlane;
  readonly #tenants: readonly Tenant[];
  readonly #contender: Contender;
  readonly #startedAt: number;
  readonly #serverCpuBefore: number;
  #firstRequests: AuditEntry[] = [];

  private constructor(plane: ControlPlane, tenants: readonly Tenant[], contender: Contender, boards: [Board, Board]) {
    this.#plane = plane;
    this.#tenants = tenants;
    this.#contender = contender;
    [this.groups, this.syncs] = boards;
    this.user = plane.users.withAllRights();
    this.#serverCpuBefore = this.#serverCpu();
    this.#startedAt = performance.now();
    this.child = contender.start(plane, this.user);
  }

  static async start(plane: ControlPlane, tenants: readonly Tenant[], contender: Contender): Promise<Session> {
    await resetStatuses(plane.api, tenants);
    // The server is still collecting the garbage of those writes.
    await delay(1000);
    const { group, sync } = tenants[0]!;
    const boards = await Promise.all([Board.follow(plane.api, group), Board.follow(plane.api, sync)]);
    return new Session(plane, tenants, contender, boards);
  }

  /** From the start of the process until every status is published. */
  async coldStart(patienceSeconds = 800): Promise<ColdStart> {
    const { length, 0: first } = this.#tenants;
    const groups = this.groups.allHealthy(first!.shards ?? length);
    const published = Promise.all(
      this.#contender.publishesCondition ? [groups, this.syncs.allHealthy(length)] : [groups],
    );
    const times = await Promise.race([
      published,
      this.#failure(),
      delay(patienceSeconds * 1000, undefined, { ref: false }),
    ]);
    const endedAt = times ? Math.max(...times) : performance.now();
    const [cpu, serverCpu] = [cpuSeconds(this.child), this.#serverCpu()];
    if (times) await this.#settle();
    const requests = await this.#plane.audit.requests({ user: this.user.name });
    const lastCondition = requests.findLastIndex(
      ({ verb, resource }) => verb === "patch" && resource?.endsWith("syncs"),
    );
    this.#firstRequests = requests.slice(0, lastCondition + 1);
    const all = await this.writes();
    const writes = all.filter(({ resource }) => resource !== "events" && resource !== "rollouthistories");
    const counts = new Map<string, number>();
    for (const { resource, namespace, name } of writes) {
      const key = `${resource}/${namespace}/${name}`;
      counts.set(key, (counts.get(key) ?? 0) + 1);
    }
    return {
      seconds: (endedAt - this.#startedAt) / 1000,
      conditionSeconds: times?.[1] && (times[1] - this.#startedAt) / 1000,
      cpuSeconds: cpu,
      serverCpuSeconds: serverCpu - this.#serverCpuBefore,
      reads: requests.filter(isRead).length,
      statusWrites: writes.length,
      events: all.filter(({ resource }) => resource === "events").length,
      unfinished: !times,
      mostWritesToOneObject: Math.max(0, ...counts.values()),
    };
  }

  /** From the server's reply to a Deployment's change of health until the benchmark's watch shows the new status. */
  async latency(): Promise<Latency> {
    const { publishesCondition, samples } = this.#contender;
    const timed = this.#tenants.slice(0, SYNCS_TIMED);
    const [groupMs, conditionMs]: [number[], number[]] = [[], []];
    const sample = async ({ group, sync, deployments }: Tenant, state: State): Promise<void> => {
      await setHealth(this.#plane.api, deployments[0]!, state === "healthy" ? "ready" : "progressing");
      const changedAt = performance.now();
      if (publishesCondition) conditionMs.push((await this.syncs.reached(sync, state)) - changedAt);
      groupMs.push((await this.groups.reached(group, state)) - changedAt);
    };
    // An even number of passes leaves everything healthy again.
    const passes = samples === "one pass" ? 1 : 2 * Math.ceil(samples / timed.length / 2);
    for (const pass of range(passes)) {
      await delay(QUIET);
      const state = pass % 2 === 0 ? "rolling" : "healthy";
      if (samples === "one pass")
        await Promise.all(timed.map((each, n) => delay(50 * n).then(() => sample(each, state))));
      else for (const each of timed) await sample(each, state);
    }
    return { groupMs: spreadOf(groupMs), conditionMs: publishesCondition ? spreadOf(conditionMs) : undefined };
  }

  /** Updates of a label, spread over all members, from four writers. The count runs until the last is acted on. */
  async churn(): Promise<{ cpuSeconds: number; writes: number }> {
    const members = this.#tenants.flatMap((tenant) => tenant.members);
    const since = await this.#plane.audit.mark();
    const before = cpuSeconds(this.child);
    const update = (n: number): Promise<unknown> =>
      // A prime step reaches every kind and sync in proportion.
      this.#plane.api.patch(members[(n * 7919) % members.length]!, {
        metadata: { labels: { churn: `${this.user.name}-${n}` } },
      });
    await inParallel(range(CHURN_UPDATES), update, 4);
    await delay(this.#contender.lag);
    await this.#settle();
    return { cpuSeconds: cpuSeconds(this.child) - before, writes: (await this.writes(since)).length };
  }

  /** Over a minute that starts once the garbage of the step before has been collected. Go has none left, and gets 10 s. */
  async restMillicores(): Promise<number> {
    const over = async (time: number): Promise<number> => {
      const before = cpuSeconds(this.child);
      await delay(time);
      return ((cpuSeconds(this.child) - before) * 1e6) / time;
    };
    if (!this.#contender.publishesCondition) return over(10_000);
    const toggleProbe = () => this.#contender.probed && this.child.process.kill("SIGWINCH");
    toggleProbe();
    await delay(COLLECTED_AFTER);
    return over(60_000).finally(toggleProbe);
  }

  /** The seconds that a bare client needs for the lists and the patches of conditions that the cold start made. */
  async coldStartFloor(): Promise<number> {
    await this.child.stop("SIGKILL");
    await resetStatuses(this.#plane.api, this.#tenants);
    await delay(1000);
    return replayColdStart(this.#plane, this.#firstRequests);
  }

  writes(since?: number, resource?: string): Promise<AuditEntry[]> {
    return this.#plane.audit.writes({ user: this.user.name, since, ...(resource && { resource }) });
  }

  /**
   * The time of a bare status patch: the controller is stopped, and the last two of its patches to one object are sent again
   * in turn, each timed from the request until the benchmark's watch shows it.
   */
  async floor(of: "sync" | "group", patches: readonly AuditEntry[], samples: number): Promise<Spread> {
    await this.child.stop("SIGKILL");
    const target = this.#tenants[0]![of];
    const board = of === "sync" ? this.syncs : this.groups;
    const made = patches.filter(
      ({ body, code, namespace, name }) =>
        code === 200 &&
        body.kind === target.kind &&
        namespace === target.metadata.namespace &&
        name === target.metadata.name,
    );
    const client = this.#plane.client(this.#plane.users.withAllRights());
    const headers = { "content-type": "application/apply-patch+yaml" };
    const times: number[] = [];
    // The first two open the connection, and are not counted.
    for (const n of range(2 + 2 * Math.ceil(samples / 2))) {
      const { uri, body } = made.at((n % 2) - 2)!;
      delete body.metadata.resourceVersion;
      await delay(100);
      const sentAt = performance.now();
      await client.request("PATCH", uri, body, headers);
      times.push((await board.reached(target, n % 2 === 0 ? "rolling" : "healthy")) - sentAt);
    }
    client.close();
    return spreadOf(times.slice(2));
  }

  async stop(): Promise<void> {
    this.groups.stop();
    this.syncs.stop();
    await this.child.stop("SIGKILL");
  }

  #serverCpu(): number {
    return cpuSeconds(this.#plane.apiServer!) + cpuSeconds(this.#plane.etcd!);
  }

  /** Waits until the program has stopped writing, so that one step's writes are not counted in the next. */
  async #settle(): Promise<void> {
    // Bounded, so that a program that never stops shows up in the counts.
    for (let round = 0; round < 60; round++) {
      const since = await this.#plane.audit.mark();
      await delay(QUIET);
      if ((await this.writes(since)).length === 0) return;
    }
  }

  #failure(): Promise<never> {
    return new Promise((_, reject) =>
      this.child.process.once("close", () => reject(new Error(`The program ended: ${this.child.stderr.slice(-2000)}`))),
    );
  }
}
