import { expect, test } from "vitest";
import { proxyFromEnvironment } from "./proxy.ts";

const PROXY = "http://proxy.example:3128";
const proxyFor = (server: string, env: object) => proxyFromEnvironment(new URL(server), { ...env });

test("the variable follows the server's scheme, in either case, and may omit its own", () => {
  expect(proxyFor("https://k8s.example", { https_proxy: "proxy.example:3128" })).toBe(PROXY);
  expect(proxyFor("https://k8s.example", { HTTPS_PROXY: PROXY, https_proxy: "http://other.example" })).toBe(PROXY);
  expect(proxyFor("https://k8s.example", { HTTP_PROXY: PROXY })).toBe("");
  expect(proxyFor("http://k8s.example", { HTTP_PROXY: PROXY })).toBe(PROXY);
});

test.for([
  ["localhost:6443", ""],
  ["127.0.0.2", ""],
  ["[::1]", ""],
  ["k8s.example", "*"],
  ["k8s.example", "other.example, K8S.example"],
  ["api.k8s.example", "k8s.example"],
  ["api.k8s.example", ".k8s.example"],
  ["api.k8s.example", "*.k8s.example"],
  ["k8s.example:6443", "k8s.example:6443"],
  ["k8s.example", "k8s.example:443"],
  ["192.0.2.7:6443", "192.0.2.7"],
  ["192.0.2.7", "192.0.2.0/24"],
  ["[2001:db8::1]", "2001:db8::1"],
  ["[2001:db8::1]:6443", "[2001:db8::1]:6443"],
  ["[2001:db8::1]", "2001:db8::/32"],
])("%s is reached directly with NO_PROXY=%s", ([host, NO_PROXY]) => {
  expect(proxyFor(`https://${host}`, { HTTPS_PROXY: PROXY, NO_PROXY })).toBe("");
});

test.for([
  ["k8s.example", ",,"],
  ["127.0.0.1.example", ""],
  ["notk8s.example", "k8s.example"],
  ["k8s.example", ".k8s.example"],
  ["k8s.example:6443", "k8s.example:443"],
  ["192.0.2.7", "192.0.2.8/29"],
  ["192.0.2.7", "192.0.2.0/33"],
  ["192.0.2.7", "2001:db8::/32"],
  ["k8s.example", "192.0.2.0/24"],
])("%s goes through the proxy with NO_PROXY=%s", ([host, NO_PROXY]) => {
  expect(proxyFor(`https://${host}`, { HTTPS_PROXY: PROXY, NO_PROXY })).toBe(PROXY);
});
