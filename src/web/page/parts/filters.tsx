import { Search } from "lucide-preact";
import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { navigate } from "../navigation.ts";
import type { Route } from "../route.ts";

interface FiltersProps {
  readonly route: Route;
  readonly label: string;
  readonly placeholder: string;
  /** Further filters. */
  readonly children?: ComponentChildren;
}

/** The search box, which `/` goes to, and the switch that hides what is healthy. Both are kept in the URL. */
export function Filters({ route, label, placeholder, children }: FiltersProps): JSX.Element {
  const input = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    const onKey = (event: KeyboardEvent): void => {
      if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target === input.current) return;
      event.preventDefault();
      input.current?.focus();
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
  return (
    <div class="filters" role="search">
      <label class="search">
        <Search class="icon" aria-hidden="true" />
        <input
          ref={input}
          type="search"
          aria-label={label}
          aria-keyshortcuts="/"
          placeholder={placeholder}
          spellcheck={false}
          value={route.search ?? ""}
          onInput={({ currentTarget }) => navigate({ ...route, search: currentTarget.value }, Boolean(route.search))}
        />
        <kbd aria-hidden="true">/</kbd>
      </label>
      <label class="control">
        <input
          type="checkbox"
          checked={route.problems}
          onChange={({ currentTarget }) => navigate({ ...route, problems: currentTarget.checked })}
        />
        Problems only
      </label>
      {children}
    </div>
  );
}
