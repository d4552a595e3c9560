import { expect, test } from "vitest";
import { COMMIT, countsOf, EARLIER_COMMIT, NOW, reference, seen, statusWith } from "../../test/unit/fixtures.ts";
import { formatMessage } from "./message.ts";
import { problemsOf } from "./status.ts";
import { formatTrailer, splitTrailer } from "./trailer.ts";

const obstacle = (name, phase, objectStatus, strategy = "Apply"): any => ({
  phase,
  member: { item: { ...reference(name), strategy }, objectStatus },
});

const compose = (obstacles, counts = {}, [note]: string[] = []) =>
  formatMessage(
    statusWith({ counts: countsOf(counts), note, problems: (limit) => problemsOf(obstacles, COMMIT, limit) }),
    undefined,
  ).message;

test("gives counts, then the worst objects with their causes, in any order of arrival", () => {
  const obstacles = [
    obstacle("late", "pending", seen("Current", { token: EARLIER_COMMIT })),
    obstacle("web", "progressing", seen("InProgress", { unhealthy: { cause: "pod web-1 OOMKilled" } })),
    obstacle("api", "progressing", seen("InProgress")),
    obstacle("old", "failed", seen("Current"), "Delete"),
  ];
  const counts = { ready: 3, assumed: 1, pruned: 9, failed: 1, progressing: 2, pending: 1 };
  const expected =
    "4/8 ready (1 assumed), 1 failed, 2 in progress, 1 pending; note. Deployment shop/old: was pruned, and has come back. " +
    "Deployment shop/api: is InProgress. Deployment shop/web: is InProgress; pod web-1 OOMKilled. " +
    "Deployment shop/late: still at commit 0ddba11 [generation 1]";
  expect(compose(obstacles, counts, ["note"])).toBe(expected);
  expect(compose(obstacles.toReversed(), counts, ["note"])).toBe(expected);
});

test("stays within 1,024 characters on one line, and keeps its trailer", () => {
  const loud = seen("Failed", {}, { message: "\u001b[2J\n".repeat(100_000) });
  const message = compose(
    [..."abcdefgh"].map((name) => obstacle(name, "failed", loud)),
    { failed: 8 },
    ["n".repeat(9000)],
  );
  expect(message.length).toBeLessThanOrEqual(1024);
  expect(message).toMatch(/^0\/8 ready, 8 failed; [\x20-\x7e…]+ \[generation 1]$/);
});

test("a trailer reads back as it was written, whatever the message before it imitates", () => {
  const trailer = {
    generation: 12,
    sameCommit: true,
    since: NOW,
    spec: "1a2b3c4d",
    specSince: NOW - 5000,
    sidecar: true,
  };
  const text = formatTrailer(trailer);
  expect(text).toBe(
    " [generation 12, same commit, since 2026-03-04T05:06:07Z, spec 1a2b3c4d since 2026-03-04T05:06:02Z, sidecar]",
  );
  expect(splitTrailer(`x [generation 1]${text}`)).toEqual({ summary: "x [generation 1]", trailer });
  expect(splitTrailer("x [generation 2, from a later version]").trailer).toMatchObject({
    generation: 2,
    sidecar: false,
  });
  expect(splitTrailer("x [generation 2] y")).toEqual({ summary: "x [generation 2] y", trailer: {} });
});
