// The notify component, and the guide's way to give one team's sidecars a file of their own.
import { expect, test } from "vitest";
import { parse, parseAllDocuments } from "yaml";
import { poll, ROOT_NAMESPACE } from "../../support/index.ts";
import { useControlPlane } from "../../support/vitest.ts";
import { admitPod, EXAMPLES, ofKind, read, useOverlays } from "./overlays.ts";

const HOME = "config-sync-stabilizer";
const plane = useControlPlane({
  apiServerFlags: [
    "--feature-gates=MutatingAdmissionPolicy=true",
    "--runtime-config=admissionregistration.k8s.io/v1beta1=true",
  ],
});
const { kubectl, render } = useOverlays(plane);

test("the component passes the flag, and mounts the file and its Secret where the file expects them", async () => {
  await kubectl("apply -k manifests/account");
  await kubectl("apply -k notify --dry-run=server --validate=strict");
  const objects = await render("notify");
  const { containers, volumes } = (await admitPod(plane, HOME, ofKind(objects, "Deployment").spec.template)).spec;
  const [{ args, volumeMounts }] = containers;
  const { metadata, data } = ofKind(objects, "ConfigMap");

  expect(metadata.namespace).toBe(HOME);
  expect(volumeMounts).toEqual([{ name: volumes[0].name, mountPath: "/etc/notify", readOnly: true }]);
  expect(volumes[0].projected.sources).toEqual([
    { configMap: { name: metadata.name } },
    { secret: { name: metadata.name } },
  ]);
  expect(args).toEqual(expect.arrayContaining(["--leader-elect", `--notify=/etc/notify/${Object.keys(data)}`]));
  expect(parse(data["notify.yaml"]).destinations[0].tokenFile).toBe("/etc/notify/token");
});

test("the guide's policy gives the flag and the Secret to one team's sidecars, and to no other's", async () => {
  await kubectl("apply --validate=strict -f -", EXAMPLES["shop-notify.yaml"]);
  const sidecar = parse(parseAllDocuments(read("manifests/sidecar/container.yaml"))[0]!.toJS().data.text);
  const admit = (namespace: string) => {
    const metadata = { labels: { "configsync.gke.io/sync-namespace": namespace } };
    const spec = {
      containers: [{ name: "reconciler", image: "reconciler" }],
      volumes: [{ name: "repo", emptyDir: {} }],
    };
    return admitPod(plane, ROOT_NAMESPACE, { metadata, spec: { ...spec, ...sidecar } });
  };
  const { spec } = await poll("the policy", () => admit("shop").then((pod) => pod.spec.volumes.length === 2 && pod));
  expect(spec.volumes[1]).toMatchObject({ name: "notify", secret: { secretName: "shop-notify" } });
  expect(spec.initContainers[0].args).toEqual([...sidecar.initContainers[0].args, "--notify=/etc/notify/notify.yaml"]);
  expect(spec.initContainers[0].volumeMounts).toMatchObject([{ name: "notify", mountPath: "/etc/notify" }]);
  expect(JSON.stringify(await admit("bank"))).not.toContain("notify");
});
