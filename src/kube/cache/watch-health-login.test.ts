import { expect, onTestFinished, test, vi } from "vitest";
import { silent } from "../../util/log.ts";
import { asLogin } from "../../util/logins.ts";
import { sleep } from "../../util/timers.ts";
import { WATCH_UNAVAILABLE_AFTER, WatchHealth } from "./watch-health.ts";

test("the time that a login takes does not make a watch blind", async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const health = new WatchHealth("deployments.apps", "", silent);
  void asLogin(() => sleep(600_000));
  await vi.advanceTimersByTimeAsync(600_000 + WATCH_UNAVAILABLE_AFTER - 1);
  expect(health.state).toBe("starting");
  await vi.advanceTimersByTimeAsync(1);
  expect(health.state).toBe("blind");
});
