// The values of the flags that command.ts declares, once they are parsed.
import type { ReadingFlags } from "../reading-flags.ts";
import type { ScopeFlags } from "../scope.ts";

export interface StatusFlags extends ReadingFlags, ScopeFlags {
  readonly problems?: boolean;
  readonly resources?: boolean;
  readonly poll?: number;
  readonly timeout: number;
  readonly check?: boolean;
  readonly output: "text" | "wide" | "table" | "json" | "yaml";
}
