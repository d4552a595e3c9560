// Reads the rules when the project runs from source. The build puts their JSON in place of this module.
import { readdirSync, readFileSync } from "node:fs";
import { parse } from "yaml";
import type { RuleData } from "./format.ts";

export function readRules(): RuleData[] {
  const folder = new URL("apis/", import.meta.url);
  const files = readdirSync(folder).filter((name) => name.endsWith(".yaml"));
  return files
    .sort()
    .flatMap((name) => (parse(readFileSync(new URL(name, folder), "utf8")) as { rules: RuleData[] }).rules);
}
