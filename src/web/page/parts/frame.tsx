// What surrounds every screen: the bar at the top, and the state of the connection to the server.
import { KeyRound, LoaderCircle, Radio, Unplug } from "lucide-preact";
import type { ComponentChildren, JSX } from "preact";
import { useEffect } from "preact/hooks";
import type { ClusterState, Keyed } from "../../protocol.ts";
import { useArrival } from "../navigation.ts";
import { FLEET, hrefOf } from "../route.ts";
import type { Connection, Stream } from "../stream.ts";
import { count, timeOfDay } from "../words.ts";
import { Empty, Notice } from "./notice.tsx";

interface FrameProps {
  readonly title: string;
  readonly stream: Stream<unknown, Keyed>;
  /** Those that the screen shows. */
  readonly clusters: readonly ClusterState[];
  /** The steps of the breadcrumb after Fleet. */
  readonly trail?: readonly { readonly text: string; readonly href?: string }[];
  /** Undefined until there is data. */
  readonly children: ComponentChildren;
}

export function Frame({ title, stream, clusters, trail = [], children }: FrameProps): JSX.Element {
  const { connection, view, heardAt } = stream;
  useEffect(() => void (document.title = `${title} · stabilizer`), [title]);
  useArrival(view !== undefined);
  const steps = [{ text: "Fleet", href: hrefOf(FLEET) }, ...trail];
  return (
    <>
      <header class="top">
        <div class="bar">
          <span class="brand">
            <img src="/icon.svg" alt="" width="22" height="22" />
            <span>stabilizer</span>
          </span>
          <nav aria-label="Breadcrumb">
            <ol>
              {steps.map(({ text, href }, index) => (
                <li>{index < trail.length ? <a href={href}>{text}</a> : <span aria-current="page">{text}</span>}</li>
              ))}
            </ol>
          </nav>
          <ConnectionPill connection={connection} clusters={clusters} />
        </div>
        {heardAt && (connection === "lost" || connection === "refused") && (
          <Notice tone="bad" icon={Unplug} title="This page is not live.">
            It last heard from <code>stabilizer ui</code> at {timeOfDay(heardAt)}.{" "}
            {connection === "lost"
              ? "If the command has stopped, start it again and open the URL that it prints."
              : "The command has been started again since, so open the URL that it printed."}
          </Notice>
        )}
      </header>
      <main tabIndex={-1}>{view ? children : <NoData connection={connection} />}</main>
    </>
  );
}

function ConnectionPill({
  connection,
  clusters,
}: Pick<FrameProps, "clusters"> & { connection: Connection }): JSX.Element {
  const [tone, text] = describeConnection(connection, clusters);
  const Icon = { good: Radio, neutral: LoaderCircle, bad: Unplug }[tone];
  return (
    <span class={`badge connection ${tone}`} role="status">
      <Icon class="icon" aria-hidden="true" />
      {text}
    </span>
  );
}

function describeConnection(
  connection: Connection,
  clusters: readonly ClusterState[],
): [tone: "good" | "neutral" | "bad", text: string] {
  if (connection === "connecting") return ["neutral", "Connecting"];
  if (connection !== "live") return ["bad", "Disconnected"];
  const down = clusters.filter(({ error }) => error).length;
  if (down > 0) return ["bad", `${count(down, "cluster")} not live`];
  return clusters.some(({ state }) => state === "connecting") ? ["neutral", "Connecting"] : ["good", "Live"];
}

function NoData({ connection }: { connection: Connection }): JSX.Element {
  if (connection === "refused") {
    return (
      <Empty alone icon={KeyRound} title="This address has no valid token">
        <p>
          Open the URL that <code>stabilizer ui</code> printed. Each run has a new one.
        </p>
      </Empty>
    );
  }
  if (connection === "lost") {
    return (
      <Empty alone icon={Unplug} title="The server does not answer">
        <p>
          If <code>stabilizer ui</code> has stopped, start it again and open the URL that it prints.
        </p>
      </Empty>
    );
  }
  return <Empty alone icon={LoaderCircle} title="Loading" />;
}
