// Runs the built binary.
import { fileURLToPath } from "node:url";
import { Child, temporaryFolder, type ChildOptions, type Exit } from "./process.ts";

export const BINARY = process.env.STABILIZER_BIN ?? fileURLToPath(new URL("../../dist/stabilizer.js", import.meta.url));

export interface LogLine {
  msg: string;
  key?: string;
  [field: string]: any;
}

export interface CliOptions extends ChildOptions {
  nodeFlags?: string[];
}

let emptyHome: string | undefined;

export class Stabilizer extends Child {
  /** The JSON lines of stderr. */
  readonly logs: LogLine[] = [];
  #pending = "";

  constructor(args: readonly string[], { nodeFlags = [], ...options }: CliOptions = {}) {
    // A test must never reach the developer's own cluster.
    const unset = ["KUBECONFIG", "KUBERNETES_SERVICE_HOST", "KUBERNETES_SERVICE_PORT", "SYNC_NAME", "SCOPE"];
    // Nor may it report to the job that runs the tests.
    unset.push("GITHUB_ACTIONS", "GITHUB_STEP_SUMMARY");
    const isolated = {
      HOME: (emptyHome ??= temporaryFolder()),
      ...Object.fromEntries(unset.map((n) => [n, undefined])),
    };
    super(process.execPath, [...nodeFlags, BINARY, ...args], { ...options, env: { ...isolated, ...options.env } });
  }

  protected override onOutput(stream: "stdout" | "stderr", text: string) {
    if (stream !== "stderr") return;
    const lines = (this.#pending + text).split("\n");
    this.#pending = lines.pop()!;
    for (const line of lines) if (line.startsWith('{"')) this.logs.push(JSON.parse(line));
  }

  /** The first log line, from index `since` on, with this message or for which the function holds. */
  waitForLog(wanted: string | RegExp | ((line: LogLine) => unknown), since = 0, timeout?: number): Promise<LogLine> {
    const matches = (line: LogLine) =>
      typeof wanted === "function"
        ? wanted(line)
        : typeof wanted === "string"
          ? line.msg === wanted
          : wanted.test(line.msg);
    return this.until(`the log line ${wanted}`, () => this.logs.slice(since).find(matches), timeout);
  }

  /**
   * Waits until the controller has nothing to do, and has said so at or after log index `since`.
   * It cannot know of an event that is still on its way; `after` can.
   */
  async idle(since = 0): Promise<void> {
    const last = (message: string) => this.logs.findLastIndex(({ msg }) => msg === message);
    await this.until("idleness", () => last("idle") >= Math.max(since, last("pass started")));
  }

  /** Makes a change that causes a pass, and waits until a pass has begun since and the controller is idle again. */
  async after<T>(change: () => Promise<T>): Promise<T> {
    const since = this.logs.length;
    const result = await change();
    await this.waitForLog("pass started", since);
    await this.idle(since);
    return result;
  }
}

/** Starts any command, and returns at once. */
export function spawnCli(args: readonly string[], options?: CliOptions): Stabilizer {
  return new Stabilizer(args, options);
}

/** Runs a command to its end, whatever its exit code. */
export function runCli(args: readonly string[], options?: CliOptions): Promise<Exit> {
  return spawnCli(args, options).waitForExit();
}

/** Starts `stabilizer run` with these flags, at debug level unless they say otherwise, and waits for its first lists. */
export async function startStabilizer(flags: readonly string[], options?: CliOptions): Promise<Stabilizer> {
  const level = flags.some((flag) => flag.startsWith("--log-level")) ? [] : ["--log-level", "debug"];
  const stabilizer = spawnCli(["run", ...level, ...flags], options);
  try {
    await stabilizer.waitForLog("started");
    return stabilizer;
  } catch (error) {
    await stabilizer.stop("SIGKILL");
    throw error;
  }
}

/** Starts `stabilizer ui` with these flags and no browser, and gives the URL that is the first line of its stdout. */
export async function startUi(
  flags: readonly string[],
  options?: CliOptions,
): Promise<{ ui: Stabilizer; url: string }> {
  const ui = spawnCli(["ui", "--no-open", ...flags], options);
  const [url] = await ui.until("its URL", () => /^.*(?=\n)/.exec(ui.stdout));
  return { ui, url };
}
