import { expect, test, vi } from "vitest";
import { ApiError } from "../../kube/errors.ts";
import { HistoryAccess } from "./access.ts";

const FORBIDDEN = new ApiError(403, "Forbidden", "exceeded quota");
const NO_CRD = new ApiError(404, "", "404 page not found");

function setUp() {
  const log: any = { info: vi.fn(), debug: vi.fn() };
  return { log, access: new HistoryAccess(log) };
}

test("one namespace's refusal stops no other, a missing CRD stops all, and one line tells of any number", () => {
  const { log, access } = setUp();
  for (const namespace of ["shop", "pay", "shop"]) access.refused(namespace, FORBIDDEN, 0);
  expect(access.refusalIn("search")).toBeUndefined();
  access.refused("shop", NO_CRD, 0);
  expect(access.refusalIn("search")).toBeDefined();
  expect(log.info).toHaveBeenCalledOnce();
});

test("a missing record and a server's failure are no refusal", () => {
  const errors = [new ApiError(404, "NotFound", "not found"), new ApiError(503, "", "")];
  expect(errors.map((error) => setUp().access.refused("shop", error, 0))).toEqual([false, false]);
});

test("it is tried again after a new rollout, or in ten minutes, or sooner if it has worked before", () => {
  const { access } = setUp();
  const retryAt = (changedAt: number) => HistoryAccess.retryAt(access.refusalIn("shop")!, changedAt);
  access.refused("shop", FORBIDDEN, 100);
  expect([retryAt(50), retryAt(200)]).toEqual([600_100, 1100]);
  access.allowed("shop");
  expect([1, 2, 3].map(() => access.refused("shop", FORBIDDEN, 100) && retryAt(50))).toEqual([1100, 2100, 4100]);
});
