import { afterAll, beforeAll } from "vitest";
import { startControlPlane, type ControlPlane, type ControlPlaneOptions } from "./control-plane.ts";

/** One control plane for the enclosing file or suite. What it returns is usable inside tests and later hooks. */
export function useControlPlane(options?: ControlPlaneOptions): ControlPlane {
  let plane: ControlPlane | undefined;
  beforeAll(async () => {
    plane = await startControlPlane(options);
  });
  afterAll(() => plane?.stop());
  return new Proxy({} as ControlPlane, {
    get(_, property: keyof ControlPlane) {
      if (!plane) throw new Error("The control plane has not started yet. Use it inside a test or a hook.");
      const value = plane[property];
      return typeof value === "function" ? value.bind(plane) : value;
    },
  });
}
