// The last resort for etcd and kube-apiserver: the envtest release of kubernetes-sigs/controller-tools.
import { createHash } from "node:crypto";
import { createWriteStream, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { extract } from "tar";

export const ENVTEST_VERSION = "v1.34.1";

/** SHA-512 of each archive, from envtest-releases.yaml in that repository. */
const HASHES: Record<string, string> = {
  "darwin-amd64":
    "d9e0464dc1708c36ab41147b5e364c8b8e201eafc14c299dcbe58ebeaa82c651b8e834647167a951ded8c6d08c616aadbae1673a54743f9c8fa15a278c78c0c0",
  "darwin-arm64":
    "43d7c10b74100d20044df7c73be03e26f8243a9cb7c1d3035e581ee7bb0c7ffcaf759b9e182186b5bb2f47d1608835414ca443181a02d9ecb6c9cf04b43e3809",
  "linux-amd64":
    "c5e7c237ae18a8c65d0df1214b864ecd19aa9ff4f1383dbd477c202546d778c0f74efe15750ec38f57d8de26ba17cd62f404446cdd3c975399a5d4589de35cdd",
  "linux-arm64":
    "bf13d2456183e66d084e28e1c9eed6a408fb77a06d8d1fd0461a7d9bc0c90b63d29ea67870b28f80d1f992acb026007d6f43987753c859c81d6a78bc1ca2c903",
};

export interface Release {
  url: string;
  sha512: string;
}

/** The pinned archive for this machine, if one is published. */
export function pinnedRelease(): Release | undefined {
  const platform = `${process.platform}-${process.arch === "x64" ? "amd64" : process.arch}`;
  const sha512 = HASHES[platform];
  const tag = `envtest-${ENVTEST_VERSION}`;
  const url = `https://github.com/kubernetes-sigs/controller-tools/releases/download/${tag}/${tag}-${platform}.tar.gz`;
  return sha512 ? { url, sha512 } : undefined;
}

/** Downloads the archive and, only if its hash is right, unpacks its programs into `prefix`/bin. */
export async function installRelease(release: Release, prefix: string, report: (line: string) => void) {
  const response = await fetch(release.url, { signal: AbortSignal.timeout(900_000) });
  if (!response.ok || !response.body) throw new Error(`${release.url} answered ${response.status}`);
  mkdirSync(join(prefix, "bin"), { recursive: true });
  const archive = join(prefix, "archive.tar.gz");
  const hash = createHash("sha512");
  async function* measure(chunks: AsyncIterable<Uint8Array>) {
    let received = 0;
    let reported = 0;
    for await (const chunk of chunks) {
      hash.update(chunk);
      received += chunk.length;
      if (received - reported >= 10 * 2 ** 20) report(`  ${Math.round((reported = received) / 2 ** 20)} MiB`);
      yield chunk;
    }
  }
  await pipeline(measure(response.body), createWriteStream(archive));
  if (hash.digest("hex") !== release.sha512) throw new Error(`${release.url} does not match its pinned SHA-512`);
  await extract({ file: archive, cwd: join(prefix, "bin"), strip: 2, preserveOwner: false });
  rmSync(archive);
}
