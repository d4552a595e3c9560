// A real terminal of a given size, whose screen a test can read.
import { existsSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { Child, temporaryFolder } from "./process.ts";
import { BINARY } from "./stabilizer.ts";
import { poll } from "./waiting.ts";

export interface TmuxOptions {
  columns: number;
  rows: number;
  env?: NodeJS.ProcessEnv;
  cwd?: string;
  shell?: string[];
}

export class Tmux {
  readonly #program: string;
  readonly #socket: string;
  /** For the server and for each client, since a new session takes its PATH from the client. */
  readonly #env: NodeJS.ProcessEnv;
  readonly #server: Child;

  private constructor(program: string, folder: string, env: NodeJS.ProcessEnv) {
    this.#program = program;
    this.#socket = join(folder, "socket");
    this.#env = env;
    this.#server = new Child(program, ["-u", "-S", this.#socket, "-f", join(folder, "tmux.conf"), "-D"], { env });
  }

  /** Starts a server of its own, with a shell whose prompt is `$ ` and which has `stabilizer` on its PATH. */
  static async start(program: string, { columns, rows, env, cwd, shell = ["sh"] }: TmuxOptions): Promise<Tmux> {
    const folder = temporaryFolder();
    writeFileSync(join(folder, "tmux.conf"), "set -g status off\n");
    writeFileSync(join(folder, "stabilizer"), `#!/bin/sh\nexec node '${BINARY}' "$@"\n`, { mode: 0o755 });
    const PATH = [folder, dirname(process.execPath), process.env.PATH].join(delimiter);
    const unset = ["KUBECONFIG", "KUBERNETES_SERVICE_HOST", "GITHUB_ACTIONS", "GITHUB_STEP_SUMMARY", "TMUX", "ENV"];
    const isolated = { ...Object.fromEntries(unset.map((name) => [name, undefined])), HOME: folder };
    const tmux = new Tmux(program, folder, { ...isolated, PATH, PS1: "$ ", LC_ALL: "C.UTF-8", ...env });
    await poll("tmux's socket", () => existsSync(tmux.#socket));
    const size = ["-x", String(columns), "-y", String(rows)];
    await tmux.#run("new-session", "-d", ...size, "-c", cwd ?? folder, "env", "PS1=$ ", ...shell);
    await tmux.until(/^\$$/m);
    return tmux;
  }

  /** Types text, and then presses keys such as `Enter` or `Tab`. */
  async type(text: string, ...keys: string[]) {
    if (text) await this.#run("send-keys", "-l", "--", text);
    if (keys.length > 0) await this.#run("send-keys", ...keys);
  }

  resize(columns: number, rows: number) {
    return this.#run("resize-window", "-x", String(columns), "-y", String(rows));
  }

  /** With `scrolled`, it begins with what has left the screen at the top. */
  async screen(scrolled = false): Promise<string> {
    return (await this.#run("capture-pane", "-p", ...(scrolled ? ["-S", "-"] : []))).trimEnd();
  }

  /** The first screen that matches. */
  async until(pattern: RegExp): Promise<string> {
    let last = "";
    return poll(`${pattern} on the screen`, async () => pattern.test((last = await this.screen())) && last).catch(
      (error: Error) => Promise.reject(new Error(`${error.message}\n${last}`)),
    );
  }

  async stop() {
    await this.#server.stop();
  }

  async #run(...args: string[]): Promise<string> {
    const client = new Child(this.#program, ["-u", "-S", this.#socket, ...args], { env: this.#env });
    const { code, stdout, stderr } = await client.waitForExit();
    if (code !== 0) throw new Error(`tmux ${args[0]} failed: ${stderr}`);
    return stdout;
  }
}
