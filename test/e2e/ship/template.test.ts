// The sidecar component, on a reconcilers' template with the layout of Config Sync's.
import { isDeepStrictEqual } from "node:util";
import { beforeAll, expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { configMap, merge, Reconciler, ROOT_NAMESPACE, sha, spawnCli } from "../../support/index.ts";
import { useControlPlane } from "../../support/vitest.ts";
import { admitPod, EXAMPLES, IMAGE, useOverlays } from "./overlays.ts";

const plane = useControlPlane();
const { write, shell, kubectl, render } = useOverlays(plane);

// As in stock: names left for reconciler-manager to fill in, comments, a folded string, and the pod's spec last.
const TEMPLATE = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: # filled in later
  namespace: ${ROOT_NAMESPACE}
spec:
  selector:
    matchLabels:
      app: reconciler
  template:
    metadata:
      labels:
        app: reconciler
    spec:
      serviceAccountName: # filled in later
      containers:
      - name: reconciler
        image: reconciler:1
        env:
        - name: FOLDED
          value: "one,\\
            $(TWO)"
        securityContext:
          allowPrivilegeEscalation: false
          capabilities: {drop: [ALL]}
      volumes:
      - name: repo
        emptyDir: {}  # shared
      securityContext:
        runAsUser: 1000
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
`;

const holding = (name, text) => configMap(ROOT_NAMESPACE, name, { data: { "deployment.yaml": text } });
const bystander = configMap(ROOT_NAMESPACE, "bystander");

function install(template: string, folder = "sidecar") {
  const documents = [holding("reconciler-manager-cm", template), bystander];
  write(`${folder}/config-sync-manifest.yaml`, documents.map((object) => stringify(object)).join("---\n"));
}

let rendered, text, workload;
beforeAll(async () => {
  install(TEMPLATE);
  rendered = await render("sidecar");
  text = rendered.find(({ metadata }) => metadata.name === "reconciler-manager-cm").data["deployment.yaml"];
  // reconciler-manager reads YAML 1.1.
  workload = parse(text, { version: "1.1" });
});

test("adds one init container, and leaves every other byte and object as it was", () => {
  expect(text.slice(0, TEMPLATE.length)).toBe(TEMPLATE);
  const initContainers = [expect.objectContaining({ name: "stabilizer", image: IMAGE, restartPolicy: "Always" })];
  expect(workload).toEqual(merge(parse(TEMPLATE), { spec: { template: { spec: { initContainers } } } }));
  expect(new Set(rendered)).toEqual(new Set([holding("reconciler-manager-cm", text), bystander]));
});

test("the server adds no default to it, which reconciler-manager would take for drift", async () => {
  const named = merge(workload, { metadata: { name: "root-reconciler" } });
  const stored = JSON.parse(await kubectl("create --dry-run=server --validate=strict -o json -f -", stringify(named)));
  expect(stored.spec.template.spec.initContainers).toEqual(workload.spec.template.spec.initContainers);
});

/** The rules of "Resource requests in Autopilot", for its general-purpose class, that a container's resources break. */
function autopilotRewrites({ requests = {}, limits = {} }: any): string[] {
  const amount = (quantity = "") =>
    parseFloat(quantity) * ({ m: 0.001, Mi: 1 / 1024 }[quantity.replace(/^[\d.]+/, "")] ?? 1);
  const [cores, memory, storage] = ["cpu", "memory", "ephemeral-storage"].map((name) => amount(requests[name]));
  const rules = {
    "a missing request is added": cores > 0 && memory > 0 && storage > 0,
    "limits are set to the requests": isDeepStrictEqual(limits, requests),
    "the CPU is rounded up to a multiple of 250m": Number.isInteger(cores * 4),
    "memory is held to 1 to 6.5 GiB a core": memory >= cores && memory <= 6.5 * cores,
    "storage is held to 10Mi to 10Gi": storage >= 10 / 1024 && storage <= 10,
  };
  return Object.keys(rules).filter((rule) => !rules[rule]);
}

test("the Autopilot component changes only the resources, to values that Autopilot and the server leave alone", async () => {
  install(TEMPLATE, "autopilot");
  const objects = await render("autopilot");
  const template = objects.find(({ metadata }) => metadata.name === "reconciler-manager-cm").data["deployment.yaml"];
  const named = merge(parse(template, { version: "1.1" }), { metadata: { name: "root-reconciler" } });
  const [usual, adapted] = [workload, named].map(({ spec }) => spec.template.spec.initContainers[0]);
  expect(objects).toHaveLength(rendered.length);
  expect(adapted).toEqual({ ...usual, resources: adapted.resources });
  expect(autopilotRewrites(usual.resources)).toHaveLength(5);
  expect(autopilotRewrites(adapted.resources)).toEqual([]);
  const stored = JSON.parse(await kubectl("create --dry-run=server --validate=strict -o json -f -", stringify(named)));
  expect(stored.spec.template.spec.initContainers).toEqual([adapted]);
});

test("it meets the restricted profile, and has no probe for the reconciler to wait on", async () => {
  const { spec } = await admitPod(plane, await restrictedNamespace(), workload.spec.template);
  expect(Object.keys(spec.initContainers[0]).filter((field) => /Probe|lifecycle/.test(field))).toEqual([]);
});

async function restrictedNamespace() {
  const name = await plane.namespace();
  await kubectl(`label namespace ${name} pod-security.kubernetes.io/enforce=restricted`);
  return name;
}

test.for(["RootSync", "RepoSync"])("it finds its %s by the pod's labels", async (kind, { onTestFinished }) => {
  const namespace = kind === "RootSync" ? ROOT_NAMESPACE : await plane.namespace();
  const reconciler = await Reconciler.create(plane.api, { namespace, name: "mine" });
  await reconciler.commit(sha(1), [configMap(namespace, "settings")]);

  // The kubelet's part. A group has the same three labels as its reconciler's pod.
  const [container] = workload.spec.template.spec.initContainers;
  const labelOf = ({ fieldRef }) => reconciler.group.metadata.labels[/labels\['(.+)'\]$/.exec(fieldRef.fieldPath)[1]];
  const env = Object.fromEntries(container.env.map(({ name, valueFrom }) => [name, labelOf(valueFrom)]));
  const args = container.args.map((arg) => arg.replace(/\$\((\w+)\)/, (_, name) => env[name]));

  const sidecar = spawnCli(args, { env: { ...env, KUBECONFIG: plane.kubeconfig() } });
  onTestFinished(async () => void (await sidecar.stop()));
  expect(await sidecar.waitForLog("started")).toMatchObject({ mode: "sidecar", kind, namespace, name: "mine" });
  await (await reconciler.record()).until("Succeeded", { message: /sidecar]$/ });
});

test.for([
  ["passes the usual layout", TEMPLATE, 0, /check created \(server dry run\)/],
  ["fails a template that ends elsewhere", `${TEMPLATE}  strategy:\n    type: Recreate\n`, 1, /error/i],
  ["fails one that has init containers", `${TEMPLATE}      initContainers:\n      - {name: a, image: a}\n`, 1, /initC/],
] as const)("the guide's check %s", async ([, template, expected, output]) => {
  install(template);
  const { code, stdout, stderr } = await shell(EXAMPLES["Check the template."]);
  expect([code, stdout + stderr]).toEqual([expected, expect.stringMatching(output)]);
});
