import type { IncomingMessage } from "node:http";

/** The events of a watch, which come as one line of JSON each. */
export async function* eventsOf(response: IncomingMessage): AsyncGenerator<{ type: string; object: any }> {
  let pending = "";
  for await (const chunk of response.setEncoding("utf8")) {
    const lines = (pending + chunk).split("\n");
    pending = lines.pop()!;
    for (const line of lines) yield JSON.parse(line);
  }
}
