import type { WriteFault } from "../history.ts";
import { serverNow } from "../virtual-time.ts";

/** What is wrong just now between the controller and the server, by kind. It outlasts a restart. */
export class Faults {
  lags: Record<string, number | undefined> = {};
  slowReads: Record<string, number | undefined> = {};
  downUntil: Record<string, number | undefined> = {};
  /** A watch from this revision or before, or a list that began there, gets 410. */
  compacted: Record<string, number | undefined> = {};
  writes: Record<string, WriteFault[] | undefined> = {};

  isDown(kind: string): boolean {
    return serverNow() < Math.max(this.downUntil[kind] ?? 0, this.downUntil.all ?? 0);
  }

  /** Whether anything could hold up the news by more than a moment. */
  get hinder(): boolean {
    const delays = [...Object.values(this.lags), ...Object.values(this.slowReads)];
    const failing = Object.values(this.writes).some((faults) => faults?.length);
    return failing || this.outageLeft > 0 || delays.some((delay = 0) => delay > 300);
  }

  get outageLeft(): number {
    return Math.max(0, ...Object.values(this.downUntil).map((until = 0) => until - serverNow()));
  }

  clear() {
    Object.assign(this, new Faults());
  }
}
