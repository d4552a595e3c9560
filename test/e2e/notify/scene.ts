// A sync with a record, a folder with a notification file and its secrets, and controllers that are given that file.
import { randomBytes } from "node:crypto";
import { renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { temporaryFolder, type ControlPlane } from "../../support/index.ts";
import { start } from "../cli/scene.ts";
import { prepare } from "../history/scene.ts";
import { Receiver } from "./receiver.ts";
import { webhook } from "./services.ts";

export const REPOSITORY = "https://git.example/acme/shop";
export const newKey = () => `whsec_${randomBytes(32).toString("base64")}`;

export function notifyFolder() {
  const folder = temporaryFolder();
  /** Replaces the file in one step, as the kubelet does, and gives its path. */
  const write = (name: string, text: string) => {
    writeFileSync(join(folder, "next"), text);
    renameSync(join(folder, "next"), join(folder, name));
    return join(folder, name);
  };
  return {
    write,
    configure: (...destinations: object[]) => write("notify.yaml", stringify({ cluster: "prod-eu", destinations })),

    /** A destination that marks the commits of `REPOSITORY` at this receiver. */
    gitHost: ({ url }: Receiver) => ({
      name: "marks",
      type: "gitea",
      url,
      tokenFile: write("token", "t"),
      repositories: REPOSITORY,
    }),

    /** A receiver of signed events, and the destination for it. */
    async webhook(name = "audit") {
      const signing = { key: newKey() };
      const receiver = await Receiver.start(webhook(() => signing.key));
      const destination = {
        name,
        type: "webhook",
        url: `${receiver.url}/events`,
        secretFile: write(name, signing.key),
      };
      return { receiver, destination, signing };
    },
  };
}

export async function notifyScene(plane: ControlPlane, repo = REPOSITORY) {
  const files = notifyFolder();
  const scene = await prepare(plane, undefined, { metadata: { labels: { tier: "prod" } }, spec: { git: { repo } } });
  const record = await scene.record();
  return {
    ...scene,
    ...files,

    /** Starts a controller, and waits until it has seen the sync. */
    async notifying(destinations: object[], ...flags: string[]) {
      const stabilizer = await scene.run("--notify", files.configure(...destinations), ...flags);
      await scene.condition.history.until(({ status }) =>
        status.conditions?.some(({ type }) => type === "Stabilizing"),
      );
      return stabilizer;
    },

    async sidecar(destinations: object[]) {
      const sync = ["--sync-name", "repo-sync", "--sync-namespace", scene.namespace];
      const sidecar = start([
        "run",
        "--kubeconfig",
        plane.kubeconfig(),
        ...sync,
        "--notify",
        files.configure(...destinations),
      ]);
      await sidecar.waitForLog("started");
      return sidecar;
    },

    /** Waits until the record has this condition and nothing left to send, and gives its deliveries. */
    async settled(commit: string, reason: string): Promise<any[]> {
      const { notifications } = await record.until(({ rollouts, notifications }) => {
        const isThere = rollouts?.[0]?.commit === commit && rollouts[0].reason === reason;
        return isThere && !/"state":"(held|waiting)"/.test(JSON.stringify(notifications ?? {}));
      });
      return (notifications?.notices ?? []).flatMap((notice) =>
        notice.deliveries.map((each) => ({ ...notice, ...each })),
      );
    },
  };
}

/** The endings among the events that a webhook has taken. */
export function endingsAt(receiver: Receiver): string[][] {
  const events = receiver.taken.map(({ json: { data } }) => [data.commit, data.reason]);
  return events.filter(([, reason]) => reason !== "Pending" && reason !== "InProgress");
}
