// Reads the files that hold secrets, and keeps what they hold out of errors.
import { createPrivateKey } from "node:crypto";
import { Webhook } from "standardwebhooks";
import { UserError } from "../util/errors.ts";
import { readText } from "../util/read-text.ts";
import type { SecretFile } from "./destination.ts";

interface Content {
  readonly expected: string;
  /** It may throw in place of saying no. */
  readonly isValid: (text: string) => unknown;
}

const CONTENTS: Readonly<Record<SecretFile["holds"], Content>> = {
  token: { expected: "one token", isValid: (text) => /^[\x21-\x7e]+$/.test(text) },
  url: { expected: "one http or https URL", isValid: isHttpUrl },
  signingKeys: {
    expected: 'a key in base64, such as the output of: echo "whsec_$(openssl rand -base64 32)"',
    isValid: (text) => signersOf(text),
  },
  privateKey: {
    expected: "an RSA private key in PEM",
    isValid: (text) => createPrivateKey(text).asymmetricKeyType === "rsa",
  },
  certificates: { expected: "certificates in PEM", isValid: (text) => text.includes("-----BEGIN CERTIFICATE-----") },
};

export function isHttpUrl(text: string): boolean {
  return /^https?:\/\/\S+$/i.test(text) && URL.canParse(text);
}

/** While a key is rotated, the file has both, and each request is signed with each. */
export function signersOf(keys: string): Webhook[] {
  return keys.split(/\s+/).map((key) => new Webhook(key));
}

/** It is read for every attempt, so a rotation takes effect at once. No error quotes the content. */
export async function readSecret({ path, name, holds }: SecretFile): Promise<string> {
  const { expected, isValid } = CONTENTS[holds];
  const text = (await readText(path, { name, expected, limitMiB: 1 })).text.trim();
  try {
    if (isValid(text)) return text;
  } catch {
    // A library's error may quote the secret.
  }
  throw new UserError(`${name} ${text ? "is malformed" : "is empty"}; it must hold ${expected}`);
}

/** Shorter runs, such as `https` or `api`, are no secret, and hiding them would garble the text. */
const SHORTEST_SECRET_RUN = 6;

/**
 * Removes secrets from what a receiver or the network has said. Each run of letters and digits is looked for on its
 * own, so that a secret is also found where it is echoed in part, or escaped for JSON or for a URL.
 */
export function redact(text: string, secrets: readonly string[]): string {
  const runs = secrets.flatMap((secret) =>
    secret.split(/[^a-z\d]+/i).filter((run) => run.length >= SHORTEST_SECRET_RUN),
  );
  return [...secrets, ...runs]
    .sort((a, b) => b.length - a.length)
    .reduce((result, secret) => result.replaceAll(secret, "***"), text);
}
