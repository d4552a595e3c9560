// The exit codes and the JSON of `status` and `wait`, each provoked by a sync in that state.
import { isDeepStrictEqual } from "node:util";
import { parse } from "yaml";
import { Reconciler, spawnCli, type ControlPlane, type Exit } from "../../support/index.ts";
import { database, SHOP } from "../cluster.ts";
import { FIRST, placeOf, rollOut, SECOND } from "../scenes.ts";
import { fieldFacts } from "./json-fields.ts";

const AWAITED = ["root-sync", "failed", "deadline", "blocked"];
const CHECKED = [...AWAITED, "soak", "applying", "unobservable", "no-such-sync"];

function commandsOn(plane: ControlPlane, kubeconfig = plane.kubeconfig()) {
  const start = (command: string, flags: string[]) =>
    spawnCli([command, "--kubeconfig", kubeconfig, "--timeout", "80s", ...flags], {
      env: { GITHUB_STEP_SUMMARY: undefined },
    });
  return {
    status: (...flags: string[]) => start("status", flags).waitForExit(),
    wait: (name: string, ...flags: string[]) =>
      start("wait", [name, "-n", placeOf(name).namespace, "--commit", FIRST, "-o", "json", ...flags]),
  };
}

const fieldsOf = (exits: Exit[]) => fieldFacts(exits.map(({ stdout }) => JSON.parse(stdout)));

async function provokeStatus(plane: ControlPlane) {
  const { status } = commandsOn(plane);
  const stranger = commandsOn(plane, plane.kubeconfig({ user: plane.users.withNoRights() }));
  const exits: Record<string, Exit> = {
    "of everything": await status("-o", "json"),
    "--live": await status("root-sync", "--live", "-o", "json"),
    "without rights": await stranger.status("-o", "json"),
  };
  const fields = fieldsOf(Object.values(exits));
  exits["with a bad flag"] = await status("--no-such-flag");
  exits["--check of everything"] = await status("--check");
  exits["--check of an empty namespace"] = await status("--check", "-n", "default");
  for (const name of CHECKED) exits[`--check of ${name}`] = await status(name, "--check");
  return { exits, fields };
}

/** One wait stays with a failed commit while the sync moves on. Another waits for the next, which fails as well. */
async function acrossTwoCommits(plane: ControlPlane) {
  const { wait } = commandsOn(plane);
  const reconciler = await Reconciler.create(plane.api, { namespace: SHOP, name: "moving" });
  const stage = { api: plane.api, reconciler, db: database("moving") };
  await rollOut(stage, "Failed");
  await (await reconciler.record()).until("Failed");
  const [first, second] = [wait("moving", "--keep-waiting"), wait("moving", "--commit", SECOND)];
  for (const child of [first, second]) await child.waitForOutput(new RegExp(FIRST.slice(0, 7)));
  await rollOut(stage, "Failed", [], SECOND);
  return { overtaken: await first.waitForExit(), stillFailing: await second.waitForExit() };
}

async function provokeWait(plane: ControlPlane) {
  const { wait } = commandsOn(plane);
  const stranger = commandsOn(plane, plane.kubeconfig({ user: plane.users.withNoRights() }));
  const impatient = wait("soak", "--timeout", "3s");
  const exits: Record<string, Exit> = {};
  for (const name of AWAITED) exits[`for ${name}`] = await wait(name, "--blocked-for", "0").waitForExit();
  const fields = fieldsOf(Object.values(exits));

  // Most of what the others print depends on the moment at which they end.
  const { overtaken, stillFailing } = await acrossTwoCommits(plane);
  fields.push(...fieldsOf([stillFailing]).filter((fact) => fact.includes("unhealthyBefore")));
  exits["for a commit that is overtaken"] = overtaken;
  exits["past its --timeout"] = await impatient.waitForExit();
  exits["without rights"] = await stranger.wait("root-sync").waitForExit();
  exits["with a bad flag"] = await wait("root-sync", "--no-such-flag").waitForExit();
  return { exits, fields };
}

/** What --help does not show. */
async function hiddenFacts(plane: ControlPlane): Promise<string[]> {
  const status = (...flags: string[]) => commandsOn(plane).status("root-sync", ...flags);
  const facts: string[] = [];
  for (const flag of ["--resources=true", "--resources=false"]) {
    const { code, stdout } = await status(flag);
    facts.push(
      `status ${flag} exits ${code}, and ${stdout.includes("shop/settings") ? "lists" : "omits"} healthy objects`,
    );
  }
  const [json, yaml] = [await status("-o", "json"), await status("-o", "yaml")];
  if (isDeepStrictEqual(JSON.parse(json.stdout), parse(yaml.stdout))) facts.push("status -o yaml equals -o json");
  return facts;
}

/** Expects the scenes to have been played, and a controller to be running. */
export async function reportFacts(plane: ControlPlane) {
  // `status` goes first, so that it does not see the sync that `wait` needs while that is changing.
  const [status, hidden] = await Promise.all([provokeStatus(plane), hiddenFacts(plane)]);
  const wait = await provokeWait(plane);
  const codes = Object.entries({ status, wait }).flatMap(([command, { exits }]) =>
    Object.entries(exits).map(([situation, { code }]) => `${command} ${situation} exits ${code}`),
  );
  return {
    "exit-codes": codes,
    "hidden-flags": hidden,
    "status-json": status.fields,
    "wait-json": wait.fields,
  };
}
