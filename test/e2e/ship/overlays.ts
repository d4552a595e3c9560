// The manifests and the guide's own examples, used as a reader would use them.
import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { beforeAll, expect } from "vitest";
import { parseAllDocuments } from "yaml";
import { Child, findProgram, type ControlPlane, type KubeObject } from "../../support/index.ts";
import { CHECKOUT } from "../../support/checkout.ts";

export const read = (path: string) => readFileSync(join(CHECKOUT, path), "utf8");
export const IMAGE = `IMAGE:${JSON.parse(read("package.json")).version}`;

const GUIDES = ["docs/install.md", "docs/notifications.md", "docs/ci.md"];
/** The guides' code blocks that open with a comment, by that comment. */
export const EXAMPLES: Record<string, string> = Object.fromEntries(
  [
    ...GUIDES.map(read)
      .join("")
      .matchAll(/^```\w+\n# (.+)\n([^`]*)```/gm),
  ].map(([, title, text]) => [title, text]),
);

/** A folder with `manifests` and the guide's overlays, in which kubectl speaks to the control plane as its admin. */
export function useOverlays(plane: ControlPlane) {
  const folder = () => join(plane.folder, "overlays");
  let env: NodeJS.ProcessEnv;

  function write(path: string, text: string) {
    mkdirSync(dirname(join(folder(), path)), { recursive: true });
    writeFileSync(join(folder(), path), text);
  }

  beforeAll(async () => {
    cpSync(join(CHECKOUT, "manifests"), join(folder(), "manifests"), { recursive: true });
    for (const [title, text] of Object.entries(EXAMPLES)) if (title.endsWith(".yaml")) write(title, text);
    const PATH = [dirname(await findProgram("kubectl")), process.env.PATH].join(delimiter);
    env = { PATH, HOME: folder(), KUBECONFIG: plane.kubeconfig({ user: plane.users.admin }) };
  });

  const shell = (script: string, input?: string) =>
    new Child("sh", ["-c", script], { cwd: folder(), env, input }).waitForExit();

  /** Fails on an error, and on a warning too, such as one about Pod Security or a deprecated field. */
  async function kubectl(args: string, input?: string): Promise<string> {
    const { code, stdout, stderr } = await shell(`kubectl ${args}`, input);
    expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
    return stdout;
  }

  async function render(overlay: string): Promise<KubeObject[]> {
    return parseAllDocuments(await kubectl(`kustomize ${overlay}`)).map((document) => document.toJS());
  }

  return { write, shell, kubectl, render };
}

export const ofKind = (objects: KubeObject[], kind: string) => objects.find((object) => object.kind === kind)!;

/** Asks the server whether it would admit a Pod from this template. A Deployment alone only earns a warning. */
export function admitPod(plane: ControlPlane, namespace: string, { metadata, spec }: any): Promise<KubeObject> {
  const pod = { metadata: { ...metadata, name: "trial" }, spec };
  return plane.api.request("POST", `/api/v1/namespaces/${namespace}/pods?dryRun=All&fieldValidation=Strict`, pod);
}
