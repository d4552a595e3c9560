// How a test says what an image does.
import type { KubeObject } from "../api.ts";

/** Times are in real-world milliseconds, before the kubelet's `timeScale`. With no fields, the image comes up. */
export interface Behaviour {
  /** How long a pull takes. Default 500. */
  pullFor?: number;
  pullError?: keyof typeof PULL_ERRORS;
  /** When its probes begin to pass. Default 1,000, or never if it crashes. With no probe it is ready at once. */
  readyAfter?: number;
  /** Exits with `exitCode` after this long. */
  crashAfter?: number;
  /** Default 1. */
  exitCode?: number;
  /** The crash is an OOMKilled. */
  outOfMemory?: boolean;
  /** Exits with 0 after this long. Default 1,000 for an init container or in a Job, and otherwise never. */
  completeAfter?: number;
}

export interface Attempt {
  pod: KubeObject;
  /** How often this container has been started before. */
  starts: number;
  /** How often its pull has failed before. */
  failedPulls: number;
}

/** A function is asked before each pull and each start, so `() => (up ? {} : { crashAfter: 500 })` crashes until `up`. */
export type Image = Behaviour | ((attempt: Attempt) => Behaviour);

const manifestUrl = (image: string) =>
  `https://registry.example/v2/${image.replace(/^.*\//, "").replace(":", "/manifests/")}`;
const unresolved = (image: string, why: string) =>
  `failed to pull and unpack image "${image}": failed to resolve reference "${image}": ${why}`;

/** As containerd words them. */
export const PULL_ERRORS = {
  absent: (image: string) => `rpc error: code = NotFound desc = ${unresolved(image, `${image}: not found`)}`,
  refused: (image: string) =>
    unresolved(
      image,
      "pull access denied, repository does not exist or may require authorization: server message: insufficient_scope: authorization failed",
    ),
  rateLimited: (image: string) =>
    `failed to pull and unpack image "${image}": failed to copy: httpReadSeeker: failed open: unexpected status code ${manifestUrl(image)}: 429 Too Many Requests - Server message: toomanyrequests: You have reached your pull rate limit.`,
  unreachable: (image: string) =>
    unresolved(image, `failed to do request: Head "${manifestUrl(image)}": dial tcp 192.0.2.1:443: i/o timeout`),
  unknown: (image: string) => `failed to pull and unpack image "${image}": unexpected EOF`,
};

const IMAGE_NAME = /^([\w.-]+(:\d+)?\/)?[a-z0-9][a-z0-9._/-]*(:\w[\w.-]*)?(@sha256:[0-9a-f]{64})?$/;

export const isValidImageName = (image: string) => IMAGE_NAME.test(image);
