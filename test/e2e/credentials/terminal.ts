import { execFileSync } from "node:child_process";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { Child, temporaryFolder } from "../../support/index.ts";

/** A command on a pseudo-terminal, by util-linux's `script`. What the terminal shows comes back as stdout. */
export class Terminal extends Child {
  readonly #keyboard: string;

  constructor(words: string[], env: NodeJS.ProcessEnv) {
    const keyboard = join(temporaryFolder(), "keyboard");
    execFileSync("mkfifo", [keyboard]);
    const quoted = words.map((word) => `'${word.replaceAll("'", "'\\''")}'`);
    const command = `stty cols 200 rows 24; exec ${quoted.join(" ")}`;
    super("sh", ["-c", 'exec script --quiet --return --command "$0" /dev/null 0<>"$1"', command, keyboard], {
      env: { SHELL: "/bin/sh", TERM: "xterm", NO_COLOR: "1", ...env },
    });
    this.#keyboard = keyboard;
  }

  type(line: string) {
    appendFileSync(this.#keyboard, `${line}\n`);
  }
}

/** An environment that names no cluster, proxy or certificate store of the machine that runs the tests. */
export function isolated(home = temporaryFolder()): NodeJS.ProcessEnv {
  const inherited = Object.keys(process.env).filter((name) =>
    /^KUBE|_proxy$|^SSL_CERT|^NODE_EXTRA|^GITHUB_STEP/i.test(name),
  );
  return { ...Object.fromEntries(inherited.map((name) => [name, undefined])), HOME: home };
}
