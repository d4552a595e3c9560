// Carries out the Dockerfile's steps in plain folders, with this machine's Node in place of the base image's.
import { chmodSync, cpSync, existsSync, mkdirSync, readdirSync, statSync, symlinkSync } from "node:fs";
import { readFileSync, writeFileSync } from "node:fs";
import { basename, delimiter, dirname, join } from "node:path";
import { expect, test } from "vitest";
import { Child, deployment, Reconciler, sha, temporaryFolder } from "../../support/index.ts";
import { useControlPlane } from "../../support/vitest.ts";
import { CHECKOUT } from "../../support/checkout.ts";
import { read } from "./overlays.ts";

const plane = useControlPlane();
const NODE = "/usr/local/bin/node";
const linesOf = (file: string) =>
  read(file)
    .split("\n")
    .filter((line) => /^[^#]/.test(line));

/** `.dockerignore` leaves out everything but the paths that it names. */
function buildContext(): string {
  const [everything, ...kept] = linesOf(".dockerignore");
  expect(everything).toBe("*");
  const context = temporaryFolder();
  for (const path of kept.map((line) => line.slice(1)))
    cpSync(join(CHECKOUT, path), join(context, path), { recursive: true });
  return context;
}

async function build() {
  const context = buildContext();
  const stages: Record<string, string> = {};
  const image = { root: "", workdir: "/", user: "0:0", command: [] as string[] };

  const copy = (args: string[]) => {
    const from = args[0].startsWith("--from=") ? stages[args.shift().slice("--from=".length)] : context;
    const target = args.pop();
    const destination = join(image.root, target.startsWith("/") ? "" : image.workdir, target);
    for (const source of args.map((path) => join(from, path))) {
      const into = target.endsWith("/") && statSync(source).isFile();
      cpSync(source, into ? join(destination, basename(source)) : destination, { recursive: true });
    }
  };

  for (const line of linesOf("Dockerfile")) {
    const [instruction, ...args] = line.split(" ");
    if (instruction === "FROM") {
      image.root = stages[args[2] ?? "final"] = temporaryFolder();
      if (!args[0].startsWith("node:")) continue;
      mkdirSync(dirname(join(image.root, NODE)), { recursive: true });
      symlinkSync(process.execPath, join(image.root, NODE));
    } else if (instruction === "WORKDIR") mkdirSync(join(image.root, (image.workdir = args[0])));
    else if (instruction === "COPY") copy(args);
    else if (instruction === "USER") image.user = args[0];
    else if (instruction === "ENTRYPOINT" || instruction === "CMD") image.command.push(...JSON.parse(args.join(" ")));
    else if (instruction !== "RUN") throw new Error(`This test cannot carry out: ${line}`);
    // CI begins with this very command, so its result is at hand.
    else if (read(".ci/run").split("\n").includes(args.join(" "))) {
      expect(readdirSync(join(image.root, image.workdir)).sort()).toEqual(["package-lock.json", "package.json"]);
      symlinkSync(join(CHECKOUT, "node_modules"), join(image.root, image.workdir, "node_modules"));
    }
    // Alpine's own packages cannot be had here.
    else if (args[0] !== "apk") {
      const env = { PATH: dirname(process.execPath) + delimiter + process.env.PATH };
      const step = new Child("sh", ["-c", args.join(" ")], { cwd: join(image.root, image.workdir), env });
      const { code, stderr } = await step.waitForExit();
      expect(code, `${line}\n${stderr}`).toBe(0);
    }
  }
  return image;
}

test("the image holds Node and the bundle, which does its job without root", async (context) => {
  const { root, user, command } = await build();
  expect(readdirSync(join(root, "app")).sort()).toEqual(["LICENSE", "dist", "package.json"]);
  expect(existsSync(join(root, "app/dist/THIRD-PARTY-NOTICES.txt"))).toBe(true);
  expect(user).toMatch(/^[1-9]\d*:[1-9]\d*$/);

  chmodSync(root, 0o755);
  const KUBECONFIG = join(root, "kubeconfig");
  writeFileSync(KUBECONFIG, readFileSync(plane.kubeconfig()));
  const [uid, gid] = user.split(":");
  // Only root can become that user, who then may write none of these files.
  const becoming =
    process.getuid() === 0 ? [`--import=data:text/javascript,process.setgid(${gid});process.setuid(${uid})`] : [];
  const [program, script, ...args] = command;
  const env = { KUBECONFIG, HOME: "/nonexistent", SYNC_NAME: undefined, SCOPE: undefined };
  const container = new Child(join(root, dirname(NODE), program), [...becoming, join(root, script), ...args], {
    cwd: root,
    env,
  });
  context.onTestFinished(async () => void (await container.stop("SIGKILL")));
  await container.waitForOutput(/"started"/);

  const reconciler = await Reconciler.create(plane.api);
  await reconciler.commit(sha(1), [deployment("default", "web")]);
  await (await reconciler.record()).until("Succeeded");
  expect(await container.stop()).toMatchObject({ code: 0 });
});
