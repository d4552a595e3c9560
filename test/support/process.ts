// Child processes, ports and folders that never outlive this process.
import { spawn, type ChildProcessWithoutNullStreams } from "node:child_process";
import { randomInt } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { constants, tmpdir } from "node:os";
import { basename, join } from "node:path";
import { Signal } from "./waiting.ts";

const children = new Set<ChildProcessWithoutNullStreams>();
const folders = new Set<string>();

process.on("exit", () => {
  for (const child of children) child.kill("SIGKILL");
  for (const folder of folders) removeFolder(folder);
});
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
  // A script that handles the signal itself decides when to exit.
  process.on(signal, () => process.listenerCount(signal) === 1 && process.exit(128 + constants.signals[signal]));
}

export function temporaryFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "stabilizer-"));
  folders.add(folder);
  return folder;
}

export function removeFolder(folder: string) {
  rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  folders.delete(folder);
}

/** A free loopback port below the ephemeral range, so that no outgoing connection takes it during a restart. */
export async function freePort(): Promise<number> {
  for (;;) {
    const port = randomInt(12_000, 32_000);
    const free = await new Promise((resolve) => {
      const server = createServer().once("error", () => resolve(false));
      server.listen(port, "127.0.0.1", () => server.close(() => resolve(true)));
    });
    if (free) return port;
  }
}

export interface ChildOptions {
  /** Added to this process's environment. An undefined value removes the variable. */
  env?: NodeJS.ProcessEnv;
  cwd?: string;
  input?: string | Buffer;
}

export interface Exit {
  code: number | null;
  signal: NodeJS.Signals | null;
  stdout: string;
  stderr: string;
}

export class Child {
  stdout = "";
  stderr = "";
  exit: Exit | undefined;
  readonly process: ChildProcessWithoutNullStreams;
  readonly #name: string;
  readonly #changed = new Signal();

  constructor(program: string, args: readonly string[], { env, cwd, input }: ChildOptions = {}) {
    this.#name = basename(program);
    // In its own process group, so that Ctrl-C reaches only us and we stop things in order.
    this.process = spawn(program, args, { env: { ...process.env, ...env }, cwd, detached: true });
    children.add(this.process);
    this.process.stdin.on("error", () => {}).end(input);
    for (const stream of ["stdout", "stderr"] as const) {
      this.process[stream].setEncoding("utf8").on("data", (text: string) => {
        this[stream] += text;
        this.onOutput(stream, text);
        this.#changed.notify();
      });
    }
    this.process.on("error", (error) => (this.stderr += `${error.message}\n`));
    this.process.on("close", (code, signal) => {
      children.delete(this.process);
      this.exit = { code, signal, stdout: this.stdout, stderr: this.stderr };
      this.#changed.notify();
    });
  }

  get pid(): number {
    return this.process.pid!;
  }

  protected onOutput(_stream: "stdout" | "stderr", _text: string) {}

  /** Waits until `check` holds, trying it after each piece of output. Fails if the process ends first. */
  until<T>(what: string, check: () => T, timeout?: number) {
    const describe = () => `${what}. The last output of ${this.#name}:\n${this.stderr.slice(-3000)}`;
    const checkAlive = () => {
      const result = check();
      if (!result && this.exit) throw new Error(`Exit ${this.exit.code ?? this.exit.signal} before ${describe()}`);
      return result;
    };
    return this.#changed.until(checkAlive, describe, timeout);
  }

  assertRunning() {
    if (this.exit) throw new Error(`${this.#name} ended unexpectedly:\n${this.stderr.slice(-3000)}`);
  }

  waitForOutput(pattern: RegExp, timeout?: number) {
    return this.until(`output ${pattern}`, () => pattern.exec(this.stderr) ?? pattern.exec(this.stdout), timeout);
  }

  waitForExit(timeout?: number): Promise<Exit> {
    return this.until("its exit", () => this.exit, timeout);
  }

  stop(signal: NodeJS.Signals = "SIGTERM"): Promise<Exit> {
    if (!this.exit) this.process.kill(signal);
    return this.waitForExit();
  }
}
