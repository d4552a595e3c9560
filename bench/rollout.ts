// Every Deployment of one group starts to roll out, and then comes up.
import { setTimeout as delay } from "node:timers/promises";
import { setHealth, type ControlPlane } from "../test/support/index.ts";
import { stabilizer } from "./contenders.ts";
import { Session } from "./session.ts";
import type { Tenant } from "./workloads.ts";

export interface Rollout {
  readonly changes: number;
  readonly groupWrites: number;
  readonly writesPerSecond: number;
  /** From the first change until the server received the group's write. */
  readonly firstWriteMs: number;
}

export async function measureRollout(plane: ControlPlane, tenant: Tenant): Promise<Rollout> {
  const session = await Session.start(plane, [tenant], stabilizer(0));
  try {
    await session.coldStart();
    await delay(2000);
    const since = await plane.audit.mark();
    let firstChange: number | undefined;
    for (const health of ["progressing", "ready"] as const) {
      for (const deployment of tenant.deployments) {
        await setHealth(plane.api, deployment, health);
        firstChange ??= Date.now();
        await delay(5);
      }
    }
    await session.groups.reached(tenant.group, "healthy");
    const times = (await session.writes(since, "resourcegroups")).map(({ start }) => start);
    return {
      changes: 2 * tenant.deployments.length,
      groupWrites: times.length,
      writesPerSecond: (1000 * (times.length - 1)) / (times.at(-1)! - times[0]!),
      firstWriteMs: times[0]! - firstChange!,
    };
  } finally {
    await session.stop();
  }
}
