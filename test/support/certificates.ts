// A throwaway certificate authority. Node signs but cannot issue certificates, and openssl may not be installed.
import { generateKeyPairSync, randomBytes, sign, type KeyObject } from "node:crypto";
import { isIPv4 } from "node:net";

export interface KeyPair {
  cert: string;
  key: string;
}

function der(tag: number, ...parts: Buffer[]): Buffer {
  const body = Buffer.concat(parts);
  const { length } = body;
  const size = length < 128 ? [length] : length < 256 ? [0x81, length] : [0x82, length >> 8, length & 0xff];
  return Buffer.concat([Buffer.from([tag, ...size]), body]);
}

const hex = (text: string) => Buffer.from(text, "hex");
const sequence = (...parts: Buffer[]) => der(0x30, ...parts);
const oid = (encoded: string) => der(0x06, hex(encoded));
const utcTime = (time: number) => der(0x17, Buffer.from(new Date(time).toISOString().replace(/^..|[-:T]|\.\d+/g, "")));
const attribute = (type: string, value: string) => der(0x31, sequence(oid(type), der(0x0c, Buffer.from(value))));
const extension = (type: string, value: Buffer) => sequence(oid(type), der(0x04, value));

const ECDSA_SHA256 = sequence(oid("2a8648ce3d040302"));
const IS_AUTHORITY = extension("551d13", sequence(der(0x01, hex("ff"))));
const DAY = 86_400_000;

/** Kubernetes reads the common name as the user, and each organization as a group. */
function subjectName(commonName: string, organizations: string[] = []): Buffer {
  return sequence(...organizations.map((name) => attribute("55040a", name)), attribute("550403", commonName));
}

function alternativeNames(hosts: string[]): Buffer {
  const encode = (host: string) =>
    isIPv4(host) ? der(0x87, Buffer.from(host.split(".").map(Number))) : der(0x82, Buffer.from(host));
  return extension("551d11", sequence(...hosts.map(encode)));
}

export const newKeys = () => generateKeyPairSync("ec", { namedCurve: "P-256" });
export const pem = (key: KeyObject) =>
  key.export({ type: key.type === "private" ? "sec1" : "spki", format: "pem" }).toString();

export class Authority {
  readonly #keys = newKeys();
  readonly #name = subjectName(`test-authority-${randomBytes(4).toString("hex")}`);
  readonly cert: string;

  /** With a parent, it is an intermediate authority. */
  constructor(parent?: Authority) {
    this.cert = (parent ?? this).#certify(this.#name, this.#keys.publicKey, IS_AUTHORITY);
  }

  /** A certificate that serves `hosts`, and authenticates as `user` in `groups`. */
  issue(user: string, groups: string[] = [], hosts = ["localhost", "127.0.0.1"]): KeyPair {
    const { publicKey, privateKey } = newKeys();
    return { cert: this.#certify(subjectName(user, groups), publicKey, alternativeNames(hosts)), key: pem(privateKey) };
  }

  #certify(subject: Buffer, publicKey: KeyObject, extensions: Buffer): string {
    const body = sequence(
      der(0xa0, der(0x02, hex("02"))),
      der(0x02, hex("01"), randomBytes(8)),
      ECDSA_SHA256,
      this.#name,
      sequence(utcTime(Date.now() - DAY), utcTime(Date.now() + 30 * DAY)),
      subject,
      publicKey.export({ type: "spki", format: "der" }),
      der(0xa3, sequence(extensions)),
    );
    const signed = sequence(body, ECDSA_SHA256, der(0x03, hex("00"), sign("sha256", body, this.#keys.privateKey)));
    const lines = signed.toString("base64").match(/.{1,64}/g) ?? [];
    return ["-----BEGIN CERTIFICATE-----", ...lines, "-----END CERTIFICATE-----", ""].join("\n");
  }
}
