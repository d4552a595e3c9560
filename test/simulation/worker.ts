import { survey } from "./search.ts";

process.on("message", ({ first, count, sharded }: { first: number; count: number; sharded?: boolean }) => {
  void survey(first, count, sharded).then((result) => process.send!(result));
});
