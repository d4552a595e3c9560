import type { Step } from "../../history/fold.ts";
import { asTime, timestamp } from "../../util/json.ts";
import { isChat, isGitHost, type Destination } from "../destination.ts";
import { dueTimeOf, entriesOf, isFinal, type Entry, type Notice, type Outbox, type Told } from "../outbox.ts";
import { projectToMark } from "../project.ts";
import { changesMark, holdFor, isNewsToChat, isRecovery, supersedes, toldAfter, toldAtFirst } from "./news.ts";
import { supersededNotice } from "./notice.ts";
import { settle, stateOf } from "./settle.ts";

/** Adds notices to an outbox, each with a delivery for every destination to which it is news. */
export class Planner {
  readonly #outbox: Outbox;
  readonly #destinations: readonly Destination[];

  constructor(outbox: Outbox, destinations: readonly Destination[]) {
    this.#outbox = outbox;
    this.#destinations = destinations;
  }

  add(notice: Notice, step: Step, serving: readonly Destination[]): void {
    const time = asTime(notice.time) ?? 0;
    this.releaseUntil(time);
    for (const held of entriesOf(this.#outbox, "held")) this.#review(held, notice, time);
    this.closePendingMarks((told) =>
      supersedes(notice, told) ? supersededNotice(told, notice, step.before) : undefined,
    );
    for (const destination of serving) {
      const isHeld = entriesOf(this.#outbox, "held", destination.name).length > 0;
      if (!isHeld) this.#offer(destination, notice, step, time);
    }
    if (notice.deliveries.length === 0) return;
    this.#outbox.notices.push(serving.some(isChat) ? notice : { ...notice, changes: undefined });
  }

  releaseUntil(time: number): void {
    for (const held of entriesOf(this.#outbox, "held")) {
      if (dueTimeOf(held.notice, held.delivery) <= time) this.#release(held, time);
    }
  }

  /** Gives each git host that has a commit marked pending the final word on it, if `finalWord` has one. */
  closePendingMarks(finalWord: (told: Told) => Notice | undefined): void {
    for (const { name, told } of this.#outbox.destinations) {
      const fresh = told && !isFinal(told) && this.#is(name, isGitHost) && finalWord(told);
      if (!fresh) continue;
      const notice = this.#outbox.notices.find(({ id }) => id === fresh.id) ?? fresh;
      if (notice === fresh) this.#outbox.notices.push(notice);
      notice.deliveries.push({ destination: name, state: "waiting" });
      this.#tell(name, notice);
    }
  }

  #is(name: string, isKind: (destination: Destination) => boolean): boolean {
    return this.#destinations.some((destination) => destination.name === name && isKind(destination));
  }

  /** A held notice is sent if another commit comes, since it is then that commit's last word. Another reason calls it off. */
  #review(held: Entry, next: Notice, time: number): void {
    const { commit, reason } = held.notice;
    if (supersedes(next, held.notice)) return this.#release(held, time);
    if (next.reason === reason && (next.commit === commit || next.commit === "")) return;
    settle(this.#outbox, held.delivery, { state: "coalesced", time, detail: "it did not last" });
  }

  #release({ notice, delivery }: Entry, time: number): void {
    [delivery.state, delivery.time] = ["waiting", timestamp(time)];
    this.#tell(delivery.destination, notice);
  }

  #tell(name: string, notice: Notice): void {
    const state = stateOf(this.#outbox, name);
    state.told = toldAfter(state.told, notice, this.#is(name, isChat));
  }

  #offer(destination: Destination, notice: Notice, { before, after }: Step, time: number): void {
    const { name } = destination;
    if (destination.type === "webhook") return void notice.deliveries.push({ destination: name, state: "waiting" });
    if (isGitHost(destination) && !projectToMark(destination, notice)) return;

    const toChat = isChat(destination);
    const isNew = !this.#outbox.destinations.some((state) => state.name === name);
    const state = stateOf(this.#outbox, name);
    if (isNew && toChat) state.told = toldAtFirst(before, notice.time);
    const { told } = state;
    const hasEnded = after.rollouts[0]?.outcome !== undefined;
    if (!(toChat ? isNewsToChat(destination, told, notice) : changesMark(told, notice, hasEnded))) return;

    const hold = holdFor(told, notice, toChat);
    const delivery = { destination: name, recovery: isRecovery(told, notice) || undefined };
    if (hold > 0) return void notice.deliveries.push({ ...delivery, state: "held", time: timestamp(time + hold) });
    notice.deliveries.push({ ...delivery, state: "waiting" });
    this.#tell(name, notice);
  }
}
