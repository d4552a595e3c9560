// Reads the URL of a git repository, and decides whether it is under one of the operator's. A tenant writes that URL,
// so it is matched as it stands: `new URL` would resolve `..`, escapes and backslashes, where these must be refused.

export interface Repository {
  /** Its web site, such as `https://github.com`. For ssh and git, that is taken to be HTTPS on the same host. */
  readonly origin: string;
  /** Without `.git`. */
  readonly path: readonly string[];
  /** Whether it was spelled with HTTP or HTTPS, and so tells the web site's port and folder. */
  readonly isWeb: boolean;
}

const LONGEST = 1024;
const URL_FORM =
  /^(?<scheme>https?|ssh|git|git\+ssh|ssh\+git):\/\/(?:[^/\\?#\s]*@)?(?<host>[\w.-]+|\[[\da-f:]+\])(?::(?<port>\d{0,5}))?(?<path>\/.*)?$/i;
/** `git@host:acme/shop.git`, as scp writes it. */
const SCP_FORM = /^(?:[^/\\?#:\s]*@)?(?<host>[\w.-]+):(?!\/\/)(?<path>.*)$/;
const SEGMENT = /^(?!\.{1,2}$)[\w.+~-]+$/;

/** Other names under which the public hosts serve the same repositories. */
const ALIASES = new Map([
  ["ssh.github.com", "github.com"],
  ["www.github.com", "github.com"],
  ["altssh.gitlab.com", "gitlab.com"],
  ["www.gitlab.com", "gitlab.com"],
]);

/** Undefined for anything but a plain host and path. A user name and a password are left out. */
export function parseRepository(url: string): Repository | undefined {
  if (url.length > LONGEST) return undefined;
  const parts = (URL_FORM.exec(url.trim()) ?? SCP_FORM.exec(url.trim()))?.groups;
  if (!parts) return undefined;
  const { scheme = "ssh", host = "", port = "", path = "" } = parts;
  const segments = path.split("/").filter(Boolean);
  segments.push(...segments.splice(-1).map((last) => last.replace(/\.git$/i, "")));
  const isWeb = /^https?$/i.test(scheme);
  const name = ALIASES.get(host.toLowerCase()) ?? host;
  const site = isWeb ? `${scheme}://${name}:${port}` : `https://${name}`;
  if (!segments.every((segment) => SEGMENT.test(segment)) || !URL.canParse(site)) return undefined;
  return { origin: new URL(site).origin, path: segments, isWeb };
}

/** A spelling that holds no credential, and that `parseRepository` reads back as the same. */
export function formatRepository({ origin, path, isWeb }: Repository): string {
  return `${isWeb ? origin : origin.replace(/^https/, "ssh")}/${path.join("/")}.git`;
}

/** A repository that is under one of the operator's. */
export interface Project {
  /** As the git host's API names it: `acme`, `shop`. */
  readonly path: readonly string[];
  readonly webUrl: string;
}

/**
 * Whole segments are compared, in any case. `root` is the folder of a git host that is not at the top of its web site,
 * which ssh spellings leave out.
 */
export function projectUnder(
  prefixes: readonly Repository[],
  repository: Repository,
  root: readonly string[] = [],
): Project | undefined {
  const onSite = ({ isWeb, path }: Repository): readonly string[] => (isWeb ? path : [...root, ...path]);
  const path = onSite(repository);
  const prefix = prefixes.find((each) => isSameHost(each, repository) && startsWith(path, onSite(each)));
  if (!prefix) return undefined;
  return {
    path: startsWith(path, root) ? path.slice(root.length) : path,
    webUrl: [(prefix.isWeb ? prefix : repository).origin, ...path].join("/"),
  };
}

export function isSameRepository(a: Repository, b: Repository): boolean {
  return isSameHost(a, b) && a.path.length === b.path.length && startsWith(a.path, b.path);
}

/** An ssh port says nothing of the web site's, so ports count only between two web spellings. */
function isSameHost(a: Repository, b: Repository): boolean {
  const part = a.isWeb && b.isWeb ? "host" : "hostname";
  return new URL(a.origin)[part] === new URL(b.origin)[part];
}

function startsWith(path: readonly string[], prefix: readonly string[]): boolean {
  return prefix.every((segment, index) => segment.toLowerCase() === path[index]?.toLowerCase());
}
