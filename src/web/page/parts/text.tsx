// Small pieces of text that every screen has.
import { ArrowUpRight } from "lucide-preact";
import type { ComponentChildren, JSX } from "preact";
import type { Commit, Comparison, Field } from "../../protocol.ts";
import { ago, dateAndTime } from "../words.ts";

/** Only for the URLs that the server makes from a sync's repository. */
function GitHostLink({ url, children }: { url: string; children: ComponentChildren }): JSX.Element {
  return (
    <a class="external" href={url} target="_blank" rel="noreferrer">
      {children}
      <ArrowUpRight class="icon" aria-hidden="true" />
    </a>
  );
}

export function CommitName({ commit: { id, short } }: { commit: Commit }): JSX.Element {
  return id ? (
    <code class="commit" title={id}>
      {short}
    </code>
  ) : (
    <span class="muted">no commit</span>
  );
}

export function CommitLink({ commit }: { commit: Commit }): JSX.Element {
  const name = <CommitName commit={commit} />;
  return commit.url ? <GitHostLink url={commit.url}>{name}</GitHostLink> : name;
}

interface ComparisonProps {
  readonly comparison: Comparison | undefined;
  readonly text?: string;
}

export function ComparisonLink({ comparison, text }: ComparisonProps): JSX.Element | null {
  return comparison ? (
    <GitHostLink url={comparison.url}>{text ?? `Compare with ${comparison.base}`}</GitHostLink>
  ) : null;
}

export function Ago({ time, now }: { time: number | undefined; now: number }): JSX.Element | null {
  if (!time) return null;
  return (
    <time dateTime={new Date(time).toISOString()} title={dateAndTime(time)}>
      {ago(time, now)}
    </time>
  );
}

export function Fact({ name, children }: { name: string; children: ComponentChildren }): JSX.Element {
  return (
    <div>
      <dt>{name}</dt>
      <dd>{children}</dd>
    </div>
  );
}

export function Fields({ fields }: { fields: readonly Field[] }): JSX.Element {
  return (
    <dl class="fields">
      {fields.map(([label, text]) => (
        <Fact name={label}>{text}</Fact>
      ))}
    </dl>
  );
}
