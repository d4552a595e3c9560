import { UNRESTRICTED } from "../../src/inventory/access.ts";
import { Controller } from "../../src/service/controller.ts";
import { HistoryRecorder } from "../../src/service/history/recorder.ts";
import { Notifier } from "../../src/service/notify/notifier.ts";
import { silent } from "../../src/util/log.ts";
import type { Condition } from "../support/conditions.ts";
import { Connection, type Link } from "./cluster/connection.ts";
import { Faults } from "./cluster/faults.ts";
import { inventoryOf } from "./cluster/inventory.ts";
import { conditionOf, GROUP, SYNC, WIDGETS, type Json } from "./cluster/kinds.ts";
import { CONFIG, Receivers } from "./cluster/receivers.ts";
import { Records } from "./cluster/records.ts";
import { sightingIn, type Milestone } from "./coverage.ts";
import type { Event, History } from "./history.ts";
import { describeVersion } from "./trace.ts";
import { CHANCE } from "./truth/clocks.ts";
import { Referee, type Violation } from "./truth/referee.ts";
import { elapsed, inVirtualTime, seeded, serverNow, skews, startMonotonicClock } from "./virtual-time.ts";
import { REFS } from "./world/catalog.ts";
import { isTrue } from "./world/dialects.ts";
import { World } from "./world/world.ts";

export interface Outcome {
  readonly violation: Violation | undefined;
  readonly reached: ReadonlySet<Milestone>;
  /** Every condition that a controller has stored, and every version of the record. */
  readonly published: readonly Condition[];
  readonly records: readonly Json[];
  readonly kills: number;
  readonly receivers: Receivers;
  readonly world: Pick<World, "store" | "ledger">;
}

/** Long enough for every back-off and paced write, and for a sidecar's message. */
const QUIET = 45_000;
/** Longer than a message may wait. */
const SILENCE = 12_000;
/** The longest `failAfter` of a history. With the rest of the quiet, it also outlasts the back-off of a mount. */
const LONGEST_CLOCK = 90_000;
/** How often the referee looks for news that is overdue. */
const INSPECTION = 5000;
/** Longer than the controller takes to recover from a fault. */
const RECOVERY = 15_000;
/** Longer than it takes to start, on the slowest network. */
const FIRST_LISTS = 4000;
const FAULTS: Event["do"][] = ["erase condition", "lag", "slow reads", "expire", "outage", "fail writes", "restart"];

/** Runs the real controller through a history, then lets things settle and checks where they come to rest. */
export async function simulate(history: History, trace?: (line: string) => void): Promise<Outcome> {
  let run: Run | undefined;
  try {
    await inVirtualTime(history, async (pass) => {
      run = new Run(history, trace && ((line) => trace(`${(elapsed() / 1000).toFixed(3).padStart(8)} ${line}`)));
      try {
        await run.play(pass);
      } finally {
        run.stop();
      }
    });
  } catch (error) {
    if (!run) throw error;
    run.referee.violation ??= { promise: "crash", detail: String(error), at: NaN };
  }
  return run!.outcome;
}

interface Process {
  readonly controller: Controller;
  readonly recorder: HistoryRecorder | undefined;
  readonly notifier: Notifier | undefined;
  /** The recorder has one of its own, since what it reads tells the controller nothing. */
  readonly connections: readonly Connection[];
}

class Run {
  readonly referee: Referee;
  readonly #history: History;
  readonly #world: World;
  readonly #faults = new Faults();
  readonly #records = new Records();
  readonly #receivers = new Receivers(() => this.#perform({ do: "restart", down: 500 }));
  readonly #published: Condition[] = [];
  readonly #random;
  readonly #trace;
  #kills = 0;
  #process: Process | undefined;
  #starting: ReturnType<typeof setTimeout> | undefined;

  constructor(history: History, trace?: (line: string) => void) {
    this.#history = history;
    this.#trace = trace;
    this.#random = seeded(history.seed + 2e4);
    Object.assign(skews, history.skews);
    this.#world = new World(history);
    const { store, ledger } = this.#world;
    this.referee = new Referee({ store, ledger, failAfter: history.failAfter }, history.groupStatus === "auto");
    this.#faults.lags = { ...history.lags };
    store.listeners.add((version) => {
      const sighting = sightingIn(version, store.versions(version.ref).at(-2));
      if (sighting) ledger.reached.add(sighting);
      trace?.(describeVersion(version));
    });
  }

  get reached() {
    return this.#world.ledger.reached;
  }

  get outcome(): Outcome {
    const { referee, reached } = this;
    return {
      violation: referee.violation ?? referee.lateNews,
      reached,
      published: this.#published,
      records: this.#records.versions,
      kills: this.#kills,
      receivers: this.#receivers,
      world: this.#world,
    };
  }

  async play(pass: (time: number) => Promise<void>) {
    const { referee } = this;
    const world = this.#world;
    const { objects, steps, deadline, pods } = this.#history;
    const settle = async (quiet: number) => {
      do await pass(1000);
      while (world.busy && !referee.violation);
      if (!referee.violation) await pass(quiet);
    };
    world.source.commit(objects);
    world.changeSpec({});
    this.#start();
    world.ledger.calmSince = serverNow() + FIRST_LISTS;
    setInterval(() => this.#inspect(), INSPECTION);
    for (const { after, ...event } of steps) {
      await pass(after);
      if (referee.violation) return;
      this.#trace?.(`## ${JSON.stringify(event)}`);
      this.#perform(event);
    }
    // The faults stay until the world has come to rest, so that they bear on the last step too.
    await settle(3000);
    await pass(this.#faults.outageLeft);
    this.#trace?.("## the faults end");
    this.#faults.clear();
    world.crashClient(Infinity, 0);
    await settle(CHANCE);
    // A Pod that is stuck makes one more attempt, and then the clocks that waited for it run out.
    world.workloads.kubelet.tired = true;
    await settle(QUIET + (pods === "none" ? 0 : LONGEST_CLOCK) + (world.store.get(WIDGETS) ? 0 : CHANCE));
    if (this.#history.notifies) await this.#receivers.recover(pass, () => this.#records.versions.at(-1));
    if (referee.violation) return;
    const overdue = deadline > 0 && deadline < QUIET;
    if (!referee.checkRest(overdue)) return;

    referee.expectSilence([SYNC, GROUP], "at rest");
    await pass(SILENCE);
    referee.expectSilence([SYNC, GROUP], "after a restart");
    this.#trace?.("## a restart at rest");
    this.#perform({ do: "restart", down: 0 });
    await pass(SILENCE);
    if (referee.violation || !referee.succeeded) return;
    // Without Syncing, a re-sync that drops a pruned object cannot be told from any other open lock-step.
    const prunes = inventoryOf(world.store).status.resourceStatuses?.some(
      ({ strategy }: Json) => strategy === "Delete",
    );
    if (prunes && !world.dialect.tokens) return;

    // The reconciler wipes the group's verdicts, so only the sync can stay unwritten.
    referee.expectSilence([SYNC], "for a re-sync");
    this.#trace?.("## a re-sync at rest");
    this.reached.add("a re-sync at rest");
    world.wake();
    await settle(SILENCE);
    referee.checkRest(overdue);
  }

  stop() {
    clearTimeout(this.#starting);
    for (const connection of this.#process?.connections ?? []) connection.close();
    void this.#process?.notifier?.stop();
    this.#process?.notifier?.interrupt();
    this.#process?.recorder?.stop();
    this.#process?.controller.stop();
    this.#process = undefined;
  }

  #inspect() {
    if (!this.#process || this.#faults.hinder) this.#world.ledger.calmSince = serverNow() + RECOVERY;
    else this.referee.checkPromptness();
  }

  #start() {
    const { mode, latency, page, soak, deadline, failAfter, groupStatus, keepsRecord } = this.#history;
    startMonotonicClock();
    this.#world.ledger.listedAt = serverNow() + FIRST_LISTS;
    if (Math.abs(skews.controller) > 1000) this.reached.add("a start with a wrong clock");
    const link: Link = {
      store: this.#world.store,
      records: this.#records,
      faults: this.#faults,
      random: this.#random,
      latency,
      page,
      trace: this.#trace,
      reached: this.reached,
      meddle: (ref) => this.#world.meddle(ref),
      kill: () => this.#perform({ do: "restart", down: 500 }),
      sent: (ref) => this.referee.sent(ref),
      written: (write) => {
        if (write.ref === SYNC) this.#published.push(conditionOf(write.after, "Stabilizing"));
        this.referee.written(write);
      },
    };
    const connections = [new Connection(link), new Connection(link)] as const;
    const controller = new Controller(connections[0], {
      ...(mode === "sidecar" && { kind: "RootSync", namespace: SYNC.namespace, name: SYNC.name }),
      sidecar: mode === "sidecar",
      persistent: true,
      log: silent,
      access: UNRESTRICTED,
      statusOptions: {},
      timing: { deadline, soak, grace: 0, failAfter },
      concurrency: 4,
      groupStatus,
      confined: false,
      causeDelay: 1000,
    });
    const around = { clock: connections[1].clock, log: silent, leading: () => true, network: this.#receivers };
    const notifier = this.#history.notifies ? new Notifier(CONFIG, around) : undefined;
    const options = { log: silent, sidecar: mode === "sidecar", extension: notifier?.outboxFor.bind(notifier) };
    const recorder = keepsRecord ? new HistoryRecorder(connections[1], controller, options) : undefined;
    const started = (this.#process = { controller, recorder, notifier, connections });
    void controller.start().then(() => {
      if (this.#process !== started) return;
      controller.startWriting();
      recorder?.startWriting();
    });
  }

  #perform(event: Event) {
    const world = this.#world;
    const faults = this.#faults;
    if (FAULTS.includes(event.do)) world.ledger.calmSince = serverNow() + RECOVERY;
    switch (event.do) {
      case "commit":
        world.source.commit(event.changes, event.broken);
        return world.wake();
      case "fix":
      case "supply":
        world.source[event.do](event.to);
        return world.wake();
      case "rollback":
        world.source.rollBack(event.by);
        return world.wake();
      case "re-sync":
        return world.wake();
      case "fail fetch":
        world.source.unreachableUntil = serverNow() + event.for;
        return world.wake();
      case "change spec":
        return world.changeSpec(event.changes, event.invalid, event.quietly);
      case "replace pod":
        return world.replacePod();
      case "crash client":
        return world.crashClient(event.writes, event.down);
      case "fight":
        return world.fight(event.on);
      case "disturb":
        return world.workloads.disturb(REFS[event.name], event.to);
      case "meddle":
        return world.meddle(event.with === "RootSync" ? SYNC : GROUP);
      case "erase condition":
        return world.eraseCondition();
      case "lag":
        return void (faults.lags[event.kind] = event.by);
      case "slow reads":
        return void (faults.slowReads[event.kind] = event.by);
      case "expire":
        faults.compacted[event.kind] = world.store.compact();
        return this.#process?.connections.forEach((each) => each.expireWatches(event.kind, event.as));
      case "outage":
        faults.downUntil[event.kind] = serverNow() + event.for;
        return this.#process?.connections.forEach((each) => each.breakWatches(event.kind));
      case "fail writes":
        return void (faults.writes[event.kind] = Array(event.times).fill(event.how));
      case "fail receiver":
        return this.#receivers.fail(event);
      case "step clock":
        this.reached.add("a step of the clock");
        return void (skews.controller += event.by);
      case "restart":
        if (isTrue(world.store.get(SYNC), "Syncing")) this.reached.add("a restart during an apply");
        if (this.#process) this.#kills++;
        this.#receivers.senderDied();
        this.stop();
        this.#starting = setTimeout(() => this.#start(), event.down);
    }
  }
}
