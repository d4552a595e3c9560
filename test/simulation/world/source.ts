import type { Changes, Fate } from "../history.ts";
import { NAMES, type Name } from "./catalog.ts";
import { BEHAVIOURS, neededBy } from "./fates.ts";

/** An object as it is declared. Its `edition` names the commit or the spec that last changed it. */
export type Contents = Partial<Record<Name, { readonly fate: Fate; readonly edition: string }>>;

export interface Commit {
  readonly id: string;
  readonly contents: Contents;
  readonly broken?: "source" | "rendering";
}

export function changed(contents: Contents, changes: Changes, edition: string): Contents {
  const result = { ...contents };
  for (const [name, fate] of Object.entries(changes) as [Name, Fate][]) {
    if (fate === "removed") delete result[name];
    else result[name] = { fate, edition };
  }
  return result;
}

const BROKEN: Fate[] = ["stuck", "failing", "crashing", "crashing, no probe", "crashing, one node", "absent image"];

/** The repository. */
export class Source {
  /** Every commit that the branch has been at, in order. */
  readonly #reflog: Commit[] = [];
  readonly #idLength: number;
  unreachableUntil = 0;

  constructor(idLength: number) {
    this.#idLength = idLength;
  }

  get head(): Commit {
    return this.#reflog.at(-1)!;
  }

  /** A commit also mends whatever the server rejected in the one before, unless it says otherwise. */
  commit(changes: Changes, broken?: Commit["broken"]) {
    const id = `c${this.#reflog.length + 1}`.padEnd(this.#idLength, "f");
    const before = this.#reflog.at(-1)?.contents ?? {};
    const mended = Object.entries(before).flatMap(([name, { fate }]) =>
      fate === "rejected" ? [[name, "healthy"]] : [],
    );
    this.#reflog.push({ id, broken, contents: changed(before, { ...Object.fromEntries(mended), ...changes }, id) });
  }

  /** A commit that replaces every object which cannot come up by itself. */
  fix(to: Fate) {
    const broken = Object.entries(this.head.contents).filter(([, { fate }]) => BROKEN.includes(fate));
    this.commit(Object.fromEntries(broken.map(([name]) => [name, to])));
  }

  /** A commit that adds the objects which Pods may need, and leaves the Pods' own Deployments alone. */
  supply(to: Fate) {
    const { contents } = this.head;
    const needed = NAMES.flatMap((name): Name[] => {
      const { settings, crashes } = BEHAVIOURS[contents[name]?.fate ?? "removed"];
      return settings ? ["settings"] : crashes === "alone" ? [neededBy(name)] : [];
    });
    this.commit(Object.fromEntries(needed.map((name) => [name, to])));
  }

  rollBack(by: number) {
    this.#reflog.push(this.#reflog.at(-1 - by) ?? this.#reflog[0]!);
  }
}
