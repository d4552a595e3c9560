import { Argument, type Command } from "commander";
import { SHELLS } from "./shells.ts";

const EXAMPLES = `
Examples:
  source <(stabilizer completion bash)    # in ~/.bashrc; needs bash-completion
  source <(stabilizer completion zsh)     # in ~/.zshrc, after compinit`;

export function addCompletion(program: Command): void {
  program
    .command("completion")
    .description("Print the script that completes commands, flags and contexts in a shell")
    .addArgument(new Argument("<shell>", "the shell").choices(SHELLS))
    .addHelpText("after", EXAMPLES)
    .action(async (shell: string) => (await import("./script.ts")).printScript(shell));
  // The script calls this for each press of Tab.
  program
    .command("complete", { hidden: true })
    .argument("[words...]")
    .action(async (words: string[]) => (await import("./completion.ts")).complete(program, words));
}
