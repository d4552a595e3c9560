// The values of the flags that command.ts declares, once they are parsed.
import type { ClusterFlags } from "../flags.ts";
import type { ScopeFlags } from "../scope.ts";

export interface HistoryFlags extends ClusterFlags, ScopeFlags {
  readonly contexts?: string[];
  readonly commit?: string;
  readonly lastGood?: boolean;
  readonly stats?: boolean;
  /** How far to go back, in ms. */
  readonly since?: number;
  readonly timeout: number;
  readonly output: "text" | "wide" | "json" | "yaml";
}
