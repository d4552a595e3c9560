// The syncs that `status` and `history` are about. It is apart from their flags, so that commander is not loaded twice.
import { UserError } from "../util/errors.ts";

export interface ScopeFlags {
  readonly namespace?: string;
  readonly name?: string;
}

export function scopeOf(argument: string | undefined, { namespace, name }: ScopeFlags): ScopeFlags {
  if (argument && name && argument !== name) {
    throw new UserError(`two names were given, ${argument} and --name ${name}; give one`);
  }
  return { namespace, name: argument ?? name };
}
