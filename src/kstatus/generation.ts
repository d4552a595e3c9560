import { judgement } from "./judgements.ts";
import type { Basis, Judgement } from "./verdict.ts";

export function notObserved(basis: Basis, generation: number, field: string): Judgement {
  return judgement("InProgress", basis, `generation ${generation} is not observed yet`, field);
}
