import { setImmediate as nextTurn } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { Backlog, WORK_PER_TURN } from "./backlog.ts";

vi.useFakeTimers({ toFake: ["performance"] });

/** Tasks named `namespace/n`, of which two fill a turn. */
function start() {
  const ran: string[] = [];
  const backlog = new Backlog<string>((task) => (ran.push(task), WORK_PER_TURN / 2));
  const add = (...tasks: string[]) => tasks.forEach((task) => backlog.add(task.split("/")[0]!, task));
  return { ran, backlog, add };
}

test("tasks run at once until the turn is full, and then the namespaces take turns", async () => {
  const { ran, backlog, add } = start();
  add("a/1", "a/2", "a/3", "a/4", "a/5", "a/3", "b/1");
  expect(ran).toEqual(["a/1", "a/2"]);
  await nextTurn();
  expect(ran.slice(2)).toEqual(["a/3", "b/1"]);
  await backlog.drained();
  expect(ran.slice(4)).toEqual(["a/4", "a/5"]);
});

test("a namespace with a backlog delays no other's new task, and does not overtake its own", async () => {
  const { ran, add } = start();
  add("a/1", "a/2", "a/3", "a/4", "a/5");
  await nextTurn();
  add("a/6", "b/1");
  expect(ran.slice(4)).toEqual(["b/1"]);
});

test("finish runs a waiting task once, and no other", async () => {
  const { ran, backlog, add } = start();
  add("a/1", "a/2", "a/3", "a/4");
  for (const task of ["a/4", "a/4", "a/1"]) backlog.finish("a", task);
  await backlog.drained();
  expect(ran).toEqual(["a/1", "a/2", "a/4", "a/3"]);
});
