// What runs the demo's Deployments: the real controllers if their program can be had, or else a script.
import { findProgram, Kubelet, setHealth } from "../test/support/index.ts";
import type { ConditionRecorder, ControlPlane, KubeObject } from "../test/support/index.ts";
import { runPods } from "./pods.ts";

export const GOOD_IMAGE = "registry.example/shop/web:1";
export const CRASHING_IMAGE = "registry.example/shop/web:2";

/** The demo runs the kubelet's times and `--fail-after` at this share of their real length. */
export const TIME_SCALE = 0.1;

export interface Workloads {
  /** Called after an apply, for the Deployment in it. */
  rollOut(deployment: KubeObject): Promise<void>;
  stop(): void;
}

export async function hasControllerManager(): Promise<boolean> {
  try {
    await findProgram("kube-controller-manager");
    return true;
  } catch (error) {
    console.error(`${(error as Error).message} The demo writes the workloads' status itself instead.`);
    return false;
  }
}

/** kube-controller-manager makes the Pods, and a stand-in for the kubelet runs them. */
export async function realWorkloads({ api }: ControlPlane, namespace: string): Promise<Workloads> {
  const images = { [GOOD_IMAGE]: { readyAfter: 5000 }, [CRASHING_IMAGE]: { crashAfter: 2000, exitCode: 3 } };
  const kubelet = await Kubelet.start(api, { namespace, images, timeScale: TIME_SCALE });
  return { rollOut: async () => {}, stop: () => kubelet.stop() };
}

/** The crash loop ends at the Deployment's progress deadline, which the script declares to have passed. */
export function scriptedWorkloads({ api }: ControlPlane, condition: ConditionRecorder): Workloads {
  async function rollOut(deployment: KubeObject) {
    await condition.until("InProgress");
    if (deployment.spec.template.spec.containers[0].image !== CRASHING_IMAGE) return runPods(api, deployment, "ready");
    await runPods(api, deployment, "crash");
    await condition.until("InProgress", { message: /CrashLoopBackOff/ });
    await setHealth(api, deployment, "failed");
  }
  return { rollOut, stop() {} };
}
