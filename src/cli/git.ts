import { execFile } from "node:child_process";

const GIT_TIMEOUT = 60_000;

export interface GitResult {
  /** The exit code, or a system error such as `ENOENT`. */
  readonly code: number | string;
  readonly stdout: string;
  readonly stderr: string;
}

export interface GitOptions {
  readonly input?: string;
  readonly env?: Readonly<Record<string, string>>;
  readonly signal?: AbortSignal;
}

/** Runs git in the current folder. It never prompts, and never rejects. */
export function git(args: readonly string[], { input, env, signal }: GitOptions = {}): Promise<GitResult> {
  const options = {
    env: { ...process.env, ...env, GIT_TERMINAL_PROMPT: "0" },
    timeout: GIT_TIMEOUT,
    maxBuffer: Infinity,
    signal,
  };
  return new Promise((resolve) => {
    const child = execFile("git", args, options, (error, stdout, stderr) =>
      resolve({ code: error ? (error.code ?? "killed") : 0, stdout, stderr }),
    );
    // Outside a checkout, git exits without reading its input.
    child.stdin?.on("error", () => {}).end(input);
  });
}
