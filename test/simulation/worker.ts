import { survey } from "./search.ts";

process.on("message", ({ first, count }: { first: number; count: number }) => {
  void survey(first, count).then((result) => process.send!(result));
});
