// The values of the flags that command.ts declares, once they are parsed.
import type { QueryFlags } from "../status/flags.ts";

export interface UiFlags extends QueryFlags {
  readonly port?: number;
  readonly open: boolean;
}
