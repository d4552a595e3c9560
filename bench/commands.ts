// The times of whole commands, and what Node costs before it runs anything.
import { finished } from "node:stream/promises";
import { BINARY, Child, temporaryFolder, type ControlPlane } from "../test/support/index.ts";
import { kubeconfigFor } from "./contenders.ts";
import { PEER_BIN, peerProgram } from "./peer.ts";
import { peakMiB, spreadOf } from "./usage.ts";
import { range } from "./workloads.ts";

interface Command {
  readonly argv: readonly [string, ...string[]];
  /** What a run that did its work prints. */
  readonly prints: RegExp;
}

/** The median milliseconds of each command. They take turns, so that a slow spell of the machine falls on all. */
async function race(commands: readonly Command[], runs: number, env?: NodeJS.ProcessEnv): Promise<number[]> {
  const times = commands.map((): number[] => []);
  for (const run of range(runs + 1)) {
    for (const [index, { argv, prints }] of commands.entries()) {
      const startedAt = performance.now();
      const { code, stdout, stderr } = await new Child(argv[0], argv.slice(1), { env }).waitForExit();
      if (run > 0) times[index]!.push(performance.now() - startedAt);
      if (code !== 0 || !prints.test(stdout))
        throw new Error(`${argv.join(" ")} failed: ${stderr}${stdout.slice(0, 500)}`);
    }
  }
  return times.map((each) => spreadOf(each).median);
}

export async function timeHelp(): Promise<{ helpMs: number; nodeMs: number }> {
  const help: Command = { argv: [process.execPath, BINARY, "--help"], prints: /Usage/ };
  const [helpMs, nodeMs] = await race([help, { argv: [process.execPath, "-e", "0"], prints: /^$/ }], 30);
  return { helpMs: helpMs!, nodeMs: nodeMs! };
}

export interface StatusTimes {
  readonly statusMs: number;
  readonly tableMs: number;
  readonly checkedTableMs: number;
  readonly nomosMs?: number;
  /** The floor: the lists that any such command needs, side by side on open connections, and not parsed. */
  readonly listsMs: number;
}

async function timeLists({ api }: ControlPlane): Promise<number> {
  const paths = ["/apis/kpt.dev/v1alpha1/resourcegroups", "/apis/configsync.gke.io/v1beta1/reposyncs"];
  const times: number[] = [];
  while (times.length < 5) {
    const startedAt = performance.now();
    await Promise.all(paths.map(async (path) => finished((await api.open("GET", path)).resume())));
    times.push(performance.now() - startedAt);
  }
  return spreadOf(times).median;
}

/** Each in its default form, and ours as a table too, on syncs whose statuses are published. */
export async function timeStatus(plane: ControlPlane): Promise<StatusTimes> {
  const commands = [[], ["-o", "table"], ["-o", "table", "--check"]].map((flags): Command => ({
    argv: [process.execPath, BINARY, "status", ...flags],
    prints: /syncs: \d+ Succeeded\n$/,
  }));
  if (PEER_BIN) commands.push({ argv: [peerProgram("nomos"), "status"], prints: /SYNCED/ });
  const [statusMs, tableMs, checkedTableMs, nomosMs] = await race(commands, 15, {
    KUBECONFIG: kubeconfigFor(plane),
    HOME: temporaryFolder(),
  });
  return {
    statusMs: statusMs!,
    tableMs: tableMs!,
    checkedTableMs: checkedTableMs!,
    nomosMs,
    listsMs: await timeLists(plane),
  };
}

export async function bareNodeMiB(): Promise<number> {
  const child = new Child(process.execPath, ["-e", "fs.writeSync(1, 'up'); setInterval(() => {}, 1000)"]);
  await child.waitForOutput(/up/);
  const peak = peakMiB(child);
  await child.stop();
  return peak;
}
