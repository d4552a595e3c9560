// Reads the container runtime's error for an image that could not be pulled.
import { causeOf, type Cause } from "./cause.ts";

type LastingFailure = "imageAbsent" | "imageRefused";

export interface PullFailure {
  readonly cause: Cause;
  /** Undefined if another attempt may well succeed. */
  readonly stuck: LastingFailure | undefined;
}

/**
 * The first match decides. The passing failures come first, since their text often has the words of a lasting one:
 * "failed to authorize: ... i/o timeout", or "denied: ... quota exceeded".
 */
const PATTERNS: readonly (readonly [RegExp, string, LastingFailure?])[] = [
  [/too ?many ?requests|rate.?limit|rate exceeded|quota exceeded|QPS exceeded/i, "is rate-limited by its registry"],
  [
    /no such host|time(out|d out)|deadline exceeded|connection (refused|reset)|unreachable|no route|dial tcp|x509|tls:|\bEOF\b/i,
    "is on a registry that cannot be reached",
  ],
  [
    /internal server error|bad gateway|service unavailable|\b(status|code):? 5\d\d\b/i,
    "is on a registry that is failing",
  ],
  // These are about the node's own disk and programs.
  [/permission denied|no space left|(content digest|snapshot|blob|executable file).* not found/i, ""],
  [/no match for platform|no matching manifest/i, "has no build for the node's platform", "imageAbsent"],
  [
    /denied|unauthorized|forbidden|authorization failed|authentication required|no basic auth/i,
    "was refused by its registry",
    "imageRefused",
  ],
  [/not ?found|manifest unknown|name unknown/i, "not found", "imageAbsent"],
];

/** The runtime's part of a kubelet's message. Older kubelets say only that they back off, and then it is empty. */
export function pullErrorOf(message: string): string {
  return message.slice(0, 2000).replace(/^(Back-off pulling|Failed to pull) image "[^"]*"(: ErrImagePull)?(: )?/, "");
}

/** The kubelet alternates between ErrImagePull and ImagePullBackOff. Both give the second, which keeps the cause stable. */
export function pullFailureOf(image: string, error: string, pod: Cause["object"]): PullFailure {
  // The image's name, and any address, could match a pattern.
  const words = error.replace(/"[^"]*"|(?<!\S)(?!i\/o)[^\s/]*\/\S*/g, "").replaceAll(image, "");
  const [, text, stuck] = PATTERNS.find(([pattern]) => pattern.test(words)) ?? [];
  const detail = text || `cannot be pulled${error && `: ${error}`}`;
  return { cause: causeOf("ImagePullBackOff", `${image} ${detail}`, pod), stuck };
}
