// Which repository a commit status may go to, and which commits get a link.
import { isHash } from "../engine/report/sync-report.ts";
import type { ChatDestination, GitHostDestination } from "./destination.ts";
import type { Notice } from "./outbox.ts";
import { parseRepository, projectUnder } from "./repository.ts";

type Commit = Pick<Notice, "commit" | "repository">;

/** `acme/shop`. Undefined if the destination may not mark this commit. */
export function projectToMark(
  destination: GitHostDestination,
  { commit, repository = "" }: Commit,
): string | undefined {
  const parsed = parseRepository(repository);
  if (!parsed || !isHash(commit)) return undefined;
  const [, folder = ""] = /^(.*)\/api\/v\d$/.exec(new URL(destination.url).pathname) ?? [];
  const { path = [] } = projectUnder(destination.repositories, parsed, folder.split("/").filter(Boolean)) ?? {};
  // Only GitLab has groups within groups. Elsewhere a longer path would reach another route of the API.
  return path.length === 2 || (path.length > 2 && destination.type === "gitlab") ? path.join("/") : undefined;
}

/** GitHub, GitLab and Gitea all show a commit at this address. */
export function linkTo({ repositories }: ChatDestination, { commit, repository = "" }: Commit): string | undefined {
  const parsed = parseRepository(repository);
  if (!parsed || !isHash(commit) || parsed.path.length === 0) return undefined;
  const project = projectUnder(repositories ?? [parsed], parsed);
  return project && `${project.webUrl}/commit/${commit}`;
}
