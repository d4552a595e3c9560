// Every command, argument and flag, as --help gives them.
import { outputOf } from "../build.ts";

/** A default that is a value. One that is a description, such as "the current one", may be reworded. */
const DEFAULT = /\b(default|preset): ("[^"]*"|\d\w*|[\w-]+:[\w-]+)[,)]/g;
const FLAG = /^(?:(-\w), )?(--[\w-]+)(?: ([<[]))?/;

/** The rows of a help text, with their wrapped lines joined. */
function rowsOf(help: string) {
  let heading = "";
  return help
    .replace(/\n {3,}/g, " ")
    .split("\n")
    .flatMap((line) => {
      if (/^\S/.test(line)) heading = line;
      const [, term, description] = /^ {2}(\S.*?) {2,}(.*)/.exec(line) ?? [];
      return term && description ? [{ heading, term, description }] : [];
    });
}

function valuesIn(description: string): string[] {
  const choices = /choices: ((?:"[^"]*"(?:, )?)+)/.exec(description)?.[1]!.match(/[\w-]+/g) ?? [];
  const defaults = [...description.matchAll(DEFAULT)].map(([, word, value]) => `${word} ${value!.replaceAll('"', "")}`);
  return [...choices.map((choice) => `choice ${choice}`), ...defaults];
}

export async function commandFacts(path: string[] = []): Promise<string[]> {
  const help = await outputOf([...path, "--help"]);
  const command = ["stabilizer", ...path].join(" ");
  const facts = [command];
  let position = 0;
  for (const { heading, term, description } of rowsOf(help)) {
    const [, short, long, bracket] = FLAG.exec(term) ?? [];
    const add = (subject: string, ...traits: string[]) =>
      facts.push(...[...traits, ...valuesIn(description)].map((trait) => `${command} ${subject}, ${trait}`));
    if (long) {
      const value = bracket === "<" ? "takes a value" : bracket ? "may take a value" : "is a switch";
      add(long, value, ...(short ? [`short ${short}`] : []));
    } else if (heading === "Arguments:") {
      add(`argument ${++position}`, help.split("\n")[0]!.includes(`<${term}`) ? "is required" : "is optional");
    } else if (heading === "Commands:") {
      const name = term.split(/[ |]/)[0]!;
      facts.push(...(name === "help" ? [`${command} help`] : await commandFacts([...path, name])));
    }
  }
  return facts;
}
