// Completion by @bomb.sh/tab, which reads the commands and flags from commander.
import { ShellCompDirective } from "@bomb.sh/tab";
import tab from "@bomb.sh/tab/commander";
import type { Command, Option } from "commander";
import { Kubeconfig } from "../../kube/config/kubeconfig.ts";
import { SHELLS } from "./shells.ts";

/** Bash expands what it is offered, so a name from a kubeconfig is offered only if no shell would act on it. */
const PLAIN = /^[\w@%+=:./-]+$/;

/** Prints the candidates for the last word. It reads the kubeconfig, and contacts no cluster. */
export async function complete(program: Command, words: readonly string[]): Promise<void> {
  const [previous = "", current = ""] = ["", "", ...words].slice(-2);
  const options = allOptionsOf(program).filter(({ long, short }) => previous === long || previous === short);
  if (options.some(({ flags }) => flags.endsWith("<file>"))) {
    return console.log(`:${ShellCompDirective.ShellCompDirectiveDefault}`);
  }

  // The library adds commands of its own, so it is given a copy of the program.
  const copy = program.createCommand(program.name()).version(program.version() ?? "");
  for (const command of program.commands) if (!command.name().startsWith("complet")) copy.addCommand(command);
  const root = tab(copy, { completionCommandName: "completion" });
  root.commands.get("completion")?.argument("shell", (offer) => SHELLS.forEach((shell) => offer(shell, "")));

  const contexts = /^--contexts?(=|$)/.test(current) || /^--contexts?$/.test(previous) ? await contextsOf(words) : [];
  const earlier = /^(?:--contexts=)?(.*,)/.exec(current)?.[1] ?? "";
  const candidates = {
    context: contexts,
    contexts: earlier ? contexts.map((name) => earlier + name) : ["all", ...contexts],
  };
  for (const command of root.commands.values()) {
    for (const [flag, names] of Object.entries(candidates)) {
      const option = command.options.get(flag);
      if (option)
        option.handler = (offer) => names.forEach((name) => PLAIN.test(name.replaceAll(",", "")) && offer(name, ""));
    }
  }
  root.parse([...words]);
}

function allOptionsOf(command: Command): Option[] {
  return [...command.options, ...command.commands.flatMap(allOptionsOf)];
}

async function contextsOf(words: readonly string[]): Promise<string[]> {
  const file = words.flatMap((word, index) =>
    words[index - 1] === "--kubeconfig" ? word : (/^--kubeconfig=(.*)/.exec(word)?.[1] ?? []),
  );
  return Kubeconfig.load(file.at(-1)).then(
    ({ contextNames }) => contextNames,
    () => [],
  );
}
