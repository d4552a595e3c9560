// What the page says in place of its data, or above it.
import { Info, LoaderCircle, Lock, TriangleAlert, Unplug, type LucideIcon } from "lucide-preact";
import type { ComponentChildren, JSX } from "preact";
import type { ClusterState } from "../../protocol.ts";
import { ago, sentence, type Tone } from "../words.ts";

interface NoticeProps {
  readonly tone: Tone;
  readonly icon?: LucideIcon;
  readonly title?: string;
  readonly children?: ComponentChildren;
}

export function Notice({ tone, icon, title, children }: NoticeProps): JSX.Element {
  const Icon = icon ?? (tone === "bad" || tone === "warn" ? TriangleAlert : Info);
  return (
    <div class={`notice ${tone}`} role={tone === "bad" ? "alert" : undefined}>
      <Icon class="icon" aria-hidden="true" />
      <p>
        {title && <strong>{title} </strong>}
        {children}
      </p>
    </div>
  );
}

interface EmptyProps {
  readonly icon: LucideIcon;
  readonly title: string;
  /** Set where it is all that the screen has. */
  readonly alone?: boolean;
  /** What to do. */
  readonly children?: ComponentChildren;
}

export function Empty({ icon: Icon, title, alone, children }: EmptyProps): JSX.Element {
  const Heading = alone ? "h1" : "h2";
  return (
    <div class="empty">
      <Icon class={Icon === LoaderCircle ? "icon spinning" : "icon"} aria-hidden="true" />
      <Heading>{title}</Heading>
      {children}
    </div>
  );
}

const PROBLEMS = {
  unreachable: { icon: Unplug, words: "is unreachable" },
  forbidden: { icon: Lock, words: "refuses access" },
  error: { icon: TriangleAlert, words: "cannot be read" },
};

/** Says why a cluster is not live, or that only a part of it is shown. */
export function ClusterNotice({ cluster, now }: { cluster: ClusterState; now: number }): JSX.Element | null {
  const { context, state, error = "", lostAt, confinedTo, absence } = cluster;
  if (state === "connecting") {
    return (
      <Notice tone="neutral" icon={LoaderCircle} title={`Reading cluster ${context}.`}>
        If it needs a login, look at the terminal.
      </Notice>
    );
  }
  if (absence) return <Notice tone="neutral">{sentence(`in cluster ${context} ${absence}`)}</Notice>;
  if (state === "live") {
    return confinedTo ? (
      <Notice tone="neutral" title={`Only namespace ${confinedTo} of ${context} is shown.`}>
        You may not list syncs in the others.
      </Notice>
    ) : null;
  }
  const { icon, words } = PROBLEMS[state];
  return (
    <Notice tone="bad" icon={icon} title={`Cluster ${context} ${words}.`}>
      {sentence(error)}{" "}
      {lostAt !== undefined && (
        // An alert is read out again whenever its text changes.
        <span aria-live="off">That was noticed {ago(lostAt, now)}, and what is shown is from before. </span>
      )}
      Retrying.
    </Notice>
  );
}
