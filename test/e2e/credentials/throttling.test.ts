// Every read of every command is answered 429 the first time.
import { describe, test } from "vitest";
import { ApiProxy, deployment, Reconciler, runCli, setHealth, sha, type Exchange } from "../../support/index.ts";
import { useControlPlane } from "../../support/vitest.ts";
import { isolated } from "./terminal.ts";

const plane = useControlPlane();
const throttle = (seen: Exchange) => seen.refuse(429, "TooManyRequests", { "retry-after": "1" });

async function failedCommit(onTestFinished: (stop: () => void) => void) {
  const namespace = await plane.namespace();
  const web = deployment(namespace, "web");
  await (await Reconciler.create(plane.api, { namespace })).commit(sha(1), [web], { ready: false });
  await setHealth(plane.api, web, "failed");
  const proxy = await ApiProxy.start(plane);
  onTestFinished(() => proxy.stop());
  const kubeconfig = plane.kubeconfig({ server: proxy.server });
  const run = (command: string) =>
    runCli([...command.replace("NS", namespace).split(" "), "--kubeconfig", kubeconfig], { env: isolated() });
  return { proxy, run };
}

describe.concurrent("429", () => {
  test.for([
    ["status -n NS --check --timeout 80s", 2, /Deployment \S+ +Failed/],
    ["status repo-sink -n NS --timeout 80s", 1, /did you mean repo-sync/],
    ["wait repo-sync -n NS --timeout 80s", 2, /^Failed: RepoSync/m],
    ["rbac", 0, /deployments/],
    ["clean -n NS --dry-run", 0, /nothing/i],
    ["crds extend --dry-run", 0, /resourcegroups/],
  ] as const)("is waited out by %s", async ([command, code, output], { expect, onTestFinished }) => {
    const { proxy, run } = await failedCommit(onTestFinished);
    const kindOf = ({ url, verb, accept }: Exchange) => `${verb} ${url.split("?")[0]} ${accept}`;
    const firstOfItsKind = (seen: Exchange) => proxy.requests.find((other) => kindOf(other) === kindOf(seen)) === seen;
    proxy.on((seen) => seen.verb !== "write" && firstOfItsKind(seen), throttle);

    const result = await run(command);
    expect(result.stdout + result.stderr).toMatch(output);
    expect(result.code, result.stderr).toBe(code);
    const [refused] = proxy.requests;
    const repeated = proxy.requests.findLast((seen) => kindOf(seen) === kindOf(refused!))!;
    expect([refused!.code, repeated.at - refused!.at >= 990]).toEqual([429, true]);
  });

  test.for(["status", "wait repo-sync"])(
    "is waited out by %s for as long as --timeout allows",
    async (command, context) => {
      const { proxy, run } = await failedCommit(context.onTestFinished);
      proxy.on({ resource: "resourcegroups" }, throttle, 17);
      context.expect((await run(`${command} -n NS --timeout 80s`)).stdout).toContain("Failed");
    },
  );

  test.for(["status --timeout 5s", "wait repo-sync --timeout 5s", "clean"])(
    "is named by %s if it never ends",
    async (command, context) => {
      const { proxy, run } = await failedCommit(context.onTestFinished);
      proxy.on({}, throttle);
      const result = await run(`${command} -n NS`);
      context
        .expect(result)
        .toMatchObject({ code: 1, stderr: context.expect.stringContaining("injected TooManyRequests") });
    },
  );
});
