// The authorities to trust when a kubeconfig names none. The paths are those of Go's crypto/x509.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import tls from "node:tls";

/** The first that exists is read. */
const BUNDLES = [
  "/etc/ssl/certs/ca-certificates.crt",
  "/etc/pki/tls/certs/ca-bundle.crt",
  "/etc/ssl/ca-bundle.pem",
  "/etc/pki/tls/cacert.pem",
  "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
  "/etc/ssl/cert.pem",
];
const FOLDERS = ["/etc/ssl/certs", "/etc/pki/tls/certs"];
const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

/** What the system trusts, and what Node does. */
export function systemRoots(env = process.env): string[] {
  const bundle = env.SSL_CERT_FILE || BUNDLES.find((path) => existsSync(path));
  const folders = env.SSL_CERT_DIR ? env.SSL_CERT_DIR.split(delimiter) : FOLDERS;
  const files = [
    bundle,
    ...folders.flatMap((folder) => ifReadable(() => readdirSync(folder).map((name) => join(folder, name)))),
    env.NODE_EXTRA_CA_CERTS,
  ];
  const fromFiles = files.flatMap((path) =>
    ifReadable(() => (path && readFileSync(path, "utf8").match(CERTIFICATE)) || []),
  );
  return [...new Set([...fromFiles, ...fromKeychain(), ...tls.rootCertificates])];
}

/** macOS and Windows keep their store in no file. Node can read it from 22.15 on. */
function fromKeychain(): string[] {
  if (process.platform !== "darwin" && process.platform !== "win32") return [];
  return (tls as { getCACertificates?(store: string): string[] }).getCACertificates?.("system") ?? [];
}

function ifReadable(read: () => string[]): string[] {
  try {
    return read();
  } catch {
    return [];
  }
}
