// Whatever one namespace holds, another's verdicts are those that it would have alone. The same tenants take the same
// steps on two control planes, one of which also has a neighbour. The seed decides the steps, and the size and the
// moment of each of the neighbour's acts.
import fc from "fast-check";
import { expect, test, type TestContext } from "vitest";
import * as kit from "../../support/index.ts";
import { conditionOf, sha } from "../../support/index.ts";
import { conversionWebhook } from "../faults/support/backend.ts";
import { range } from "./groups.ts";
import { ACTS, gadget, setReady, SHARED_GROUP, UNCONVERTIBLE, widget } from "./hostile-neighbour.ts";

const SEEDS = (process.env.STABILIZER_TEST_SEEDS ?? "1").split(",").map(Number);
const CHOSEN_ACTS = process.env.STABILIZER_TEST_ACTS?.split(",") ?? Object.keys(ACTS);

/** Enough for a kind to get one watch of all namespaces, which is what tenants share. */
const TENANTS = range(4).map((n) => `tenant-${n}`);
const ROUNDS = 4;

const STEPS = ["commit", "rollOut", "fail", "unreadyWidget", "unreadyGadget", "deleteSettings"] as const;
type Step = (typeof STEPS)[number];

const round = fc.noBias(fc.integer({ min: 0, max: ROUNDS - 1 }));
const plans = fc.record({
  /** For each round, a step for each tenant. */
  steps: fc.tuple(...range(ROUNDS).map(() => fc.tuple(...TENANTS.map(() => fc.constantFrom(...STEPS))))),
  acts: fc.tuple(...Object.entries(ACTS).map(([name, act]) => fc.record({ name: fc.constant(name), act, round }))),
  restartAfter: round,
});

/** A tenant on one control plane, and the reason that its steps call for. */
async function addTenant({ api }: kit.ControlPlane, namespace: string) {
  await api.create(kit.namespace(namespace));
  const reconciler = await kit.Reconciler.create(api, { namespace });
  const [condition, group] = [await reconciler.record(), await api.watch(reconciler.group)];
  const [web, settings] = [kit.deployment(namespace, "web"), kit.configMap(namespace, "settings")];
  const custom = [widget(namespace), gadget(namespace)];
  const reasons = new Map<unknown, string>();
  let commits = 0;

  const steps: Record<Step, () => Promise<unknown>> = {
    async commit() {
      await reconciler.begin(sha(++commits), [web, settings, ...custom]);
      await kit.setHealth(api, web, "ready");
      for (const object of custom) await setReady(api, object, true);
      await reconciler.finish();
      reasons.clear();
    },
    rollOut: () => (reasons.set(web, "InProgress"), kit.setHealth(api, web, "progressing")),
    fail: () => (reasons.set(web, "Failed"), kit.setHealth(api, web, "failed")),
    unreadyWidget: () => (reasons.set(custom[0], "InProgress"), setReady(api, custom[0]!, false)),
    unreadyGadget: () => (reasons.set(custom[1], "InProgress"), setReady(api, custom[1]!, false)),
    deleteSettings: () => (reasons.set(settings, "Failed"), api.delete(settings)),
  };
  return {
    steps,
    histories: [condition.history, group],
    /** Whether the condition and the group's status show the last step. */
    settled() {
      const reason = ["Failed", "InProgress"].find((each) => [...reasons.values()].includes(each)) ?? "Succeeded";
      const unwell = group.latest?.status?.resourceStatuses?.filter(({ status }) => status !== "Current");
      const { latest } = condition;
      const counted = latest?.message.startsWith(`${4 - reasons.size}/4 ready`);
      return latest?.reason === reason && latest.commit === sha(commits) && counted && unwell?.length === reasons.size;
    },
    verdict: () => ({
      reason: condition.latest?.reason,
      // The trailer has times.
      message: condition.latest?.message.replace(/ \[[^[]*\]$/, ""),
      stalled: conditionOf(group.latest, "Stalled")?.status,
      entries: group.latest?.status?.resourceStatuses?.map(({ name, status, reconcile }) => [name, status, reconcile]),
    }),
    /** How many times a rollout was Pending or InProgress on the way depends on timing. */
    endings: () =>
      condition.transitions
        .filter(({ reason }) => reason !== "Pending" && reason !== "InProgress")
        .map(({ commit, reason }) => `${commit?.slice(0, 7)} ${reason}`)
        .filter((ending, index, all) => ending !== all[index - 1]),
  };
}

async function startCluster(context: TestContext) {
  const plane = await kit.startControlPlane({ audit: false });
  let stabilizer: kit.Stabilizer | undefined;
  context.onTestFinished(async () => {
    await stabilizer?.stop("SIGKILL");
    await plane.stop();
  });
  const gadgets = kit.crd(SHARED_GROUP, "Gadget");
  gadgets.spec.versions.push({ ...gadgets.spec.versions[0], name: "v2", storage: false });
  gadgets.spec.conversion = (await conversionWebhook(plane, context, UNCONVERTIBLE)).conversion;
  for (const crd of [kit.crd(SHARED_GROUP, "Widget"), gadgets]) await kit.installCrd(plane.api, crd);
  const tenants = await Promise.all(TENANTS.map((namespace) => addTenant(plane, namespace)));
  await Promise.all(tenants.map(({ steps }) => steps.commit()));
  const restart = async () => {
    await stabilizer?.stop();
    stabilizer = await kit.startStabilizer(["--kubeconfig", plane.kubeconfig(), "--log-level", "info"]);
  };
  await restart();
  return { api: plane.api, tenants, restart, assertRunning: () => stabilizer!.assertRunning() };
}

test.for(SEEDS)("a hostile neighbour changes no tenant's verdicts (seed %i)", async (seed, context) => {
  const { steps, acts, restartAfter } = fc.sample(plans, { seed, numRuns: 1 })[0]!;
  const [alone, beside] = await Promise.all([startCluster(context), startCluster(context)]);
  const everyone = [...alone.tenants, ...beside.tenants];
  const changed = new kit.Signal();
  for (const history of everyone.flatMap(({ histories }) => histories))
    history.changed.subscribe(() => changed.notify());
  const verdictsIn = ({ tenants }: typeof alone) =>
    JSON.stringify(
      tenants.map((tenant) => tenant.verdict()),
      null,
      1,
    );
  const done: string[] = [];

  const agree = async () => {
    const same = () => {
      beside.assertRunning();
      return everyone.every((tenant) => tenant.settled()) && verdictsIn(alone) === verdictsIn(beside);
    };
    const describe = () =>
      `the same verdicts after ${done}.\nAlone: ${verdictsIn(alone)}\nBeside: ${verdictsIn(beside)}`;
    await changed.until(same, describe);
  };
  const play = async (stepOf: (tenant: number) => Step) => {
    await Promise.all([alone, beside].flatMap(({ tenants }) => tenants.map((tenant, n) => tenant.steps[stepOf(n)]())));
    await agree();
  };
  const attack = async (now: number) => {
    for (const { name, act } of acts.filter(({ name, round }) => round === now && CHOSEN_ACTS.includes(name))) {
      const namespace = `hostile-${name}`;
      await beside.api.create(kit.namespace(namespace));
      done.push(name);
      await act({ api: beside.api, namespace, victim: TENANTS[0]! });
    }
  };

  await agree();
  for (const now of range(ROUNDS)) {
    await Promise.all([attack(now), play((tenant) => steps[now]![tenant]!)]);
    if (now !== restartAfter) continue;
    done.push("a restart");
    await Promise.all([alone.restart(), beside.restart()]);
  }
  // A commit needs a fresh read of every kind, so it meets all that the neighbour has left behind.
  await play(() => "commit");

  expect(beside.tenants.map((tenant) => tenant.endings())).toEqual(alone.tenants.map((tenant) => tenant.endings()));
  const events = await Promise.all(TENANTS.map((namespace) => beside.api.list("v1", "Event", namespace)));
  const versions = beside.tenants.flatMap(({ histories }) => histories.map((history) => history.versions));
  expect(JSON.stringify([events, versions]).match(/.{0,200}hostile-.{0,200}/)).toBeNull();
});
