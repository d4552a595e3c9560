// One object's conditions, warnings and last lines. They are read only while this panel is open.
import { RefreshCw, ScrollText, X } from "lucide-preact";
import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { CrashLog, ObjectDetails, ObjectState, Readable, TreeNode, Warning } from "../../protocol.ts";
import { navigate } from "../navigation.ts";
import { Ago, Fact } from "../parts/text.tsx";
import { syncIdOf, type SyncRoute } from "../route.ts";
import { urlOf, useAnswer } from "../server.ts";
import { count, sentence } from "../words.ts";
import { NodeStatus, TREE_ID } from "./tree.tsx";

/** Conditions and Events are not watched. They are read this often, and whenever the object's row changes. */
const REFRESH_INTERVAL = 5000;

interface DetailsProps {
  readonly route: SyncRoute;
  /** Undefined if the object in the URL is not in the tree. */
  readonly node: TreeNode | undefined;
  readonly live: boolean;
  readonly now: number;
}

type NodeProps = DetailsProps & { readonly node: TreeNode };

export function Details(props: DetailsProps): JSX.Element {
  const { route, node } = props;
  const close = (): void => {
    navigate({ ...route, object: undefined, log: false });
    document.getElementById(TREE_ID)?.focus({ preventScroll: true });
  };
  useLayoutEffect(() => {
    const onKey = ({ key, target }: KeyboardEvent): void => {
      if (key === "Escape" && !(target instanceof HTMLInputElement)) close();
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, [route]);
  return (
    <section class="card details" aria-label="Details" tabIndex={0}>
      <div class="title">
        <h2>
          <span class="muted">{node?.kind}</span> {node?.name ?? "Not in the tree"}
        </h2>
        <button type="button" class="control" aria-label="Close the details" onClick={close}>
          <X class="icon" aria-hidden="true" />
        </button>
      </div>
      {node ? (
        <NodeDetails key={node.key} {...props} node={node} />
      ) : (
        <p class="muted">
          {props.live
            ? "This object is gone, or has not been read yet. Choose another in the tree."
            : "This object is shown again when the page is live."}
        </p>
      )}
    </section>
  );
}

function NodeDetails(props: NodeProps): JSX.Element {
  const { route, node, live, now } = props;
  const { namespace, status, message, strategy, actuation, reconcile, crashed } = node;
  const url = urlOf("object", { ...syncIdOf(route), object: node.key });
  const answer = useAnswer<ObjectDetails>(url, [status, message, live, Math.floor(now / REFRESH_INTERVAL)].join());
  const failure = answer.error ? { error: answer.error } : undefined;
  const { object = failure, warnings = failure } = answer.value ?? {};
  const state = object && "value" in object ? object.value : undefined;
  const basis = node.basis && node.basis !== "assumed kind" ? node.basis : state?.basis;
  return (
    <>
      <p>
        <NodeStatus node={node} live={live} /> {message}
      </p>
      <dl class="facts">
        {namespace && <Fact name="Namespace">{namespace}</Fact>}
        {strategy && <Fact name="Strategy">{strategy}</Fact>}
        {actuation && <Fact name="Actuation">{actuation}</Fact>}
        {reconcile && <Fact name="Reconcile">{reconcile}</Fact>}
        {basis && (
          <Fact name="Basis">
            {basis} {basis === state?.basis && state.field && <code>{state.field}</code>}
          </Fact>
        )}
      </dl>
      {crashed && <LastLines {...props} />}
      <Part title="Warnings" part={warnings} show={(events) => <Warnings warnings={events} now={now} />} />
      <Part title="Conditions" part={object} show={(value) => <Conditions state={value} now={now} />} />
      {state && state.containers.length > 0 && <Containers state={state} />}
    </>
  );
}

interface PartProps<T> {
  readonly title: string;
  readonly part: Readable<T> | undefined;
  readonly show: (value: T) => ComponentChildren;
}

function Part<T>({ title, part, show }: PartProps<T>): JSX.Element {
  return (
    <>
      <h3>{title}</h3>
      {part && "value" in part ? show(part.value) : <p class="muted">{part?.error ?? "Reading…"}</p>}
    </>
  );
}

function Entry({ head, aside, text }: { head: string; aside: ComponentChildren; text: string }): JSX.Element {
  return (
    <li>
      <strong>{head}</strong> <span class="muted">{aside}</span> {text && <p>{text}</p>}
    </li>
  );
}

function Warnings({ warnings, now }: { warnings: readonly Warning[]; now: number }): JSX.Element {
  if (warnings.length === 0) return <p class="muted">None. A cluster usually keeps its Events for an hour.</p>;
  return (
    <ul class="entries">
      {warnings.map(({ reason, message, count: times, lastSeen }) => (
        <Entry
          head={reason}
          text={message}
          aside={[times > 1 && `${times} times, last `, <Ago time={lastSeen} now={now} />]}
        />
      ))}
    </ul>
  );
}

function Conditions({ state: { conditions }, now }: { state: ObjectState; now: number }): JSX.Element {
  if (conditions.length === 0) return <p class="muted">It reports none.</p>;
  return (
    <ul class="entries">
      {conditions.map(({ type, status, reason, message, since }) => (
        <Entry
          head={`${type}: ${status}`}
          aside={<Ago time={since} now={now} />}
          text={[reason, message].filter(Boolean).join(": ")}
        />
      ))}
    </ul>
  );
}

function Containers({ state: { containers } }: { state: ObjectState }): JSX.Element {
  return (
    <>
      <h3>Containers</h3>
      <ul class="entries">
        {containers.map(({ name, image, state, restarts }) => (
          <Entry head={`${name}: ${state}`} aside={count(restarts, "restart")} text={image} />
        ))}
      </ul>
    </>
  );
}

/** A log may hold anything, so it is read only when it is asked for. */
function LastLines({ route, node }: NodeProps): JSX.Element {
  const [reads, setReads] = useState(0);
  const Icon = route.log ? RefreshCw : ScrollText;
  const read = (): void => (route.log ? setReads(reads + 1) : navigate({ ...route, log: true }, true));
  return (
    <>
      <h3>
        Last lines of {node.crashed?.container}
        {node.kind !== "Pod" && ` in ${node.crashed?.pod}`}
      </h3>
      {route.log && <Log url={urlOf("log", { ...syncIdOf(route), object: node.key })} reads={reads} />}
      <button type="button" class="control" onClick={read}>
        <Icon class="icon" aria-hidden="true" />
        {route.log ? "Read again" : "Show the log"}
      </button>
    </>
  );
}

function Log({ url, reads }: { url: string; reads: number }): JSX.Element {
  const { value, error } = useAnswer<CrashLog>(url, reads);
  const box = useRef<HTMLPreElement>(null);
  useLayoutEffect(() => box.current?.scrollTo(0, box.current.scrollHeight), [value]);
  if (!value) return <p class="muted">{error ?? "Reading…"}</p>;
  return (
    <>
      {value.lines.length > 0 && (
        <pre ref={box} class="log" role="log" aria-label="The container's last lines" tabIndex={0}>
          {value.lines.join("\n")}
        </pre>
      )}
      {(value.error || value.lines.length === 0) && <p class="muted">{sentence(value.error ?? "it wrote nothing")}</p>}
    </>
  );
}
