// The values of the flags that command.ts declares, once they are parsed.
import type { ReadingFlags } from "../reading-flags.ts";
import type { ScopeFlags } from "../scope.ts";

/** Those that `ui` takes too. */
export interface QueryFlags extends ReadingFlags, ScopeFlags {
  readonly problems?: boolean;
  readonly timeout: number;
}

export interface StatusFlags extends QueryFlags {
  readonly resources?: boolean;
  readonly poll?: number;
  readonly check?: boolean;
  readonly output: "text" | "wide" | "table" | "json" | "yaml";
}
