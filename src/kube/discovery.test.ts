import { setMaxListeners } from "node:events";
import { expect, onTestFinished, test, vi } from "vitest";
import { STOPPED } from "../util/timers.ts";
import type { Api } from "./api.ts";
import { Discovery } from "./discovery.ts";

test("one signal stops many lookups, with no warning of a leak", async () => {
  const warn = vi.spyOn(process, "emitWarning");
  onTestFinished(() => warn.mockRestore());
  const abort = new AbortController();
  // The default limit differs between versions of Node.
  setMaxListeners(10, abort.signal);
  // The lookups are stopped before their first request.
  const discovery = new Discovery({} as Api);
  const lookups = Array.from({ length: 20 }, (_, n) =>
    discovery.find("example.com", `Kind${n}`, { signal: abort.signal }),
  );
  abort.abort();
  for (const lookup of await Promise.allSettled(lookups)) expect(lookup).toMatchObject({ reason: STOPPED });
  expect(warn).not.toHaveBeenCalled();
});
