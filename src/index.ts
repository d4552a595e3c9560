export type { Basis, Status, Verdict } from "./kstatus/verdict.ts";
