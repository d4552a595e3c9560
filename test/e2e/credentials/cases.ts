// Each case is a kubeconfig and an environment, and what both kubectl and stabilizer must make of them.
import { Authority } from "../../support/index.ts";
import { PLUGIN_SCRIPT, V1, type Behaviour } from "./plugin.ts";
import type { ApiOptions, Servers } from "./servers.ts";

export interface Tools {
  servers: Servers;
  /** Writes a file beside the kubeconfig, and gives its path. */
  file(name: string, content: string): string;
  /** Gives the `exec` of a user. */
  exec(behaviour: Behaviour, fields?: object): object;
}

export interface Case {
  api?: ApiOptions;
  /** Added to a cluster that has the server's address and its authority. A function is given that address. */
  cluster?: object | ((server: string) => object);
  user?: object;
  env?: NodeJS.ProcessEnv;
  /** Runs on a terminal, where this is typed at each `Code: `. */
  typed?: string;
  /** Part of what is observed. All of it must be the same for both programs. */
  expected?: object;
  /** Both fail, and this is our error. */
  error?: RegExp;
  /** Both print this. */
  prints?: string;
  /** kubectl refuses it, and stabilizer does not. */
  onlyWe?: boolean;
  /** What kubectl is asked to do, if not `get --raw`. */
  kubectl?: string[];
}

export const root = new Authority();
const intermediate = new Authority(root);
const stranger = new Authority();
/** No resolver knows this name, so only a proxy leads to it. */
const NAME = "api.cluster.invalid";
export const SERVING = root.issue("server", [], ["127.0.0.1", NAME]);
const alice = root.issue("alice");
const ALICE = { "client-certificate-data": btoa(alice.cert), "client-key-data": btoa(alice.key) };
const ALICE_STATUS = { clientCertificateData: alice.cert, clientKeyData: alice.key };
const TOKEN = { statuses: [{ token: "from-plugin" }] };
const BETA = `${V1}beta1`;

const trusting = (cert?: string) => ({ "certificate-authority-data": cert && btoa(cert) });
const named = (fields: object) => ({ server: `https://${NAME}:6443`, ...fields });
const sends = (request: object, more?: object) => ({ expected: { request, ...more } });
const bearer = (token: string, more?: object) => sends({ authorization: `Bearer ${token}` }, more);
const jwt = (exp: number) => `e30.${Buffer.from(JSON.stringify({ exp })).toString("base64url")}.c2ln`;
const [EXPIRED, VALID] = [jwt(1), jwt(4_000_000_000)];
const oidc = (config: object) => ({ "auth-provider": { name: "oidc", config: { "client-id": "app", ...config } } });

type Cases = Record<string, (tools: Tools) => Case | Promise<Case>>;

const users: Cases = {
  "a token": () => ({ user: { token: "abc" }, ...sends({ authorization: "Bearer abc", httpVersion: "2.0" }) }),
  "a token file comes before a token": ({ file }) => ({
    user: { token: "abc", tokenFile: file("token", "from-file\n") },
    ...bearer("from-file"),
  }),
  "a token stands in for a missing token file": () => ({
    user: { token: "abc", tokenFile: "absent" },
    ...bearer("abc"),
  }),
  "a missing token file": () => ({ user: { tokenFile: "absent" }, error: /ENOENT.*absent/ }),
  "a name and password": () => ({
    user: { username: "bob", password: "p:w" },
    ...sends({ authorization: `Basic ${btoa("bob:p:w")}` }),
  }),
  "a name and password in the server's address": () => ({
    cluster: (server) => ({ server: server.replace("//", "//bob:p%40w@") }),
    ...sends({ authorization: `Basic ${btoa("bob:p@w")}` }),
  }),
  "a name and password in the server's address, and a token": () => ({
    cluster: (server) => ({ server: server.replace("//", "//bob:p%40w@") }),
    user: { token: "abc" },
    ...sends({ authorization: `Basic ${btoa("bob:p@w")}` }),
  }),
  "a client certificate and a token": () => ({
    user: { ...ALICE, token: "abc" },
    ...sends({ certificate: "alice", authorization: "Bearer abc" }),
  }),
  "a client certificate with no key": () => ({ user: { ...ALICE, "client-key-data": undefined }, error: /has no key/ }),
  "a client certificate with another's key": () => ({
    user: { ...ALICE, "client-key-data": btoa(SERVING.key) },
    error: /client certificate and key cannot be used/,
  }),
  ...Object.fromEntries(
    [false, true].map((http1) => [
      `impersonation over ${http1 ? "HTTP/1.1" : "HTTP/2"}`,
      () => ({
        api: { tls: SERVING, http1 },
        user: {
          ...{ token: "abc", as: "zoë-李", "as-uid": "7", "as-groups": ["dev", "a, b"] },
          "as-user-extra": { scopes: ["view", "edit"], "example.com/100% (é)": ["x"] },
        },
        ...sends({
          impersonate: {
            ...{ user: ["zoë-李"], uid: ["7"], group: ["dev", "a, b"] },
            ...{ "extra-scopes": ["view", "edit"], "extra-example.com/100% (é)": ["x"] },
          },
        }),
      }),
    ]),
  ),
  "groups with no user to impersonate": () => ({ user: { token: "abc", "as-groups": ["dev"] }, error: /set as in/ }),
};

const plugins: Cases = {
  "its arguments and environment": ({ exec }) => ({
    user: {
      exec: exec(TOKEN, {
        args: [PLUGIN_SCRIPT, "a b", "$HOME", ""],
        env: [{ name: "FROM_KUBECONFIG", value: "wins" }],
      }),
    },
    env: { FROM_SHELL: "kept", FROM_KUBECONFIG: "loses" },
    ...bearer("from-plugin", {
      plugin: {
        args: ["a b", "$HOME", ""],
        env: { FROM_SHELL: "kept", FROM_KUBECONFIG: "wins" },
        info: { kind: "ExecCredential", apiVersion: V1, spec: { interactive: false } },
      },
    }),
  }),
  "a command relative to the kubeconfig": ({ exec, file }) => {
    file("bin/login", `#!/bin/sh\nexec "${process.execPath}" "$@"`);
    return { user: { exec: exec(TOKEN, { command: "bin/login" }) }, ...bearer("from-plugin") };
  },
  "a command on our PATH, though the plugin gets another": ({ exec, file }) => {
    const folder = file("bin/my-login", `#!/bin/sh\nexec "${process.execPath}" "$@"`).replace("/my-login", "");
    return {
      user: { exec: exec(TOKEN, { command: "my-login", env: [{ name: "PATH", value: "/nowhere" }] }) },
      env: { PATH: `${folder}:${process.env.PATH}` },
      ...bearer("from-plugin"),
    };
  },
  "its stderr reaches the user": ({ exec }) => ({
    user: { exec: exec({ ...TOKEN, say: "Enter ABCD in your browser" }) },
    prints: "Enter ABCD in your browser\n",
    ...bearer("from-plugin"),
  }),
  "a client certificate": ({ exec }) => ({
    user: { exec: exec({ statuses: [ALICE_STATUS] }) },
    ...sends({ certificate: "alice", authorization: undefined }),
  }),
  "an answer in YAML": ({ exec }) => ({
    user: { exec: exec({ output: `kind: ExecCredential\napiVersion: ${V1}\nstatus:\n  token: in-yaml` }) },
    ...bearer("in-yaml"),
  }),
  "a token that has expired on arrival": ({ exec }) => ({
    user: { exec: exec({ statuses: [{ token: "old", expirationTimestamp: "2001-01-01T00:00:00Z" }] }) },
    ...bearer("old"),
  }),
  "provideClusterInfo, with every field": async ({ exec, file, servers }) => {
    const fields = {
      "tls-server-name": NAME,
      "proxy-url": `http://${await servers.httpProxy()}`,
      "disable-compression": true,
    };
    const config = { audience: "prod", nested: { list: [1, true] } };
    const extensions = [
      { name: "other", extension: { private: true } },
      { name: "client.authentication.k8s.io/exec", extension: config },
    ];
    return {
      cluster: named({ ...fields, ...trusting(), "certificate-authority": file("ca.crt", root.cert), extensions }),
      user: { exec: exec(TOKEN, { provideClusterInfo: true }) },
      expected: { plugin: { info: { spec: { cluster: named({ ...fields, ...trusting(root.cert), config }) } } } },
    };
  },
  "provideClusterInfo, with no verification": ({ exec }) => ({
    cluster: { ...trusting(), "insecure-skip-tls-verify": true },
    user: { exec: exec(TOKEN, { provideClusterInfo: true }) },
    expected: { plugin: { info: { spec: { cluster: { "insecure-skip-tls-verify": true } } } } },
  }),
  ...Object.fromEntries(
    Object.entries({
      "a token": () => ({ token: "abc" }),
      "a token file": (file) => ({ tokenFile: file("token", "abc") }),
      "a name and password": () => ({ username: "bob", password: "pw" }),
      "a client certificate": () => ALICE,
    }).map(([name, user]) => [
      `${name} keeps it from running`,
      ({ exec, file }) => ({ user: { ...user(file), exec: exec({ exitCode: 1 }) }, expected: { plugin: undefined } }),
    ]),
  ),
  "one that is not installed": ({ exec }) => ({
    user: { exec: exec(TOKEN, { command: "no-such-login", installHint: "Ask the platform team" }) },
    prints: "Ask the platform team",
    error: /no-such-login is not installed/,
  }),
  "one that fails": ({ exec }) => ({
    user: { exec: exec({ say: "session expired", exitCode: 7 }) },
    prints: "failed with exit code 7",
    error: /exit code 7: session expired/,
  }),
  "an answer in another version": ({ exec }) => ({
    user: { exec: exec({ ...TOKEN, apiVersion: BETA }) },
    error: /answered in \S+v1beta1, but its apiVersion in the kubeconfig is \S+v1$/m,
  }),
  ...Object.fromEntries(
    Object.entries<[Behaviour, RegExp]>({
      "a bare token": [{ output: "s3cret" }, /did not print an ExecCredential/],
      "broken JSON": [{ output: '{"status": {"token": "s3cret"' }, /did not print an ExecCredential/],
      "an empty status": [{}, /neither a token nor a certificate/],
      "a certificate with no key": [{ statuses: [{ clientCertificateData: alice.cert }] }, /only one of/],
      "a malformed expiry": [{ statuses: [{ token: "s3cret", expirationTimestamp: "soon" }] }, /not in RFC 3339/],
    }).map(([name, [behaviour, error]]) => [
      `${name} for an answer`,
      ({ exec }) => ({ user: { exec: exec(behaviour) }, error }),
    ]),
  ),
  "an unknown interactiveMode": ({ exec }) => ({
    user: { exec: exec(TOKEN, { interactiveMode: "Maybe" }) },
    error: /must be one of Never, IfAvailable, Always/,
  }),
  "Always, with no terminal": ({ exec }) => ({
    user: { exec: exec(TOKEN, { interactiveMode: "Always" }) },
    error: /stdin is not a terminal/,
  }),
  ...Object.fromEntries(
    Object.entries({
      Always: { interactiveMode: "Always" },
      IfAvailable: { interactiveMode: "IfAvailable" },
      "v1beta1 with no interactiveMode": { apiVersion: BETA, interactiveMode: undefined },
    }).map(([name, fields]) => [
      `${name}, on a terminal`,
      ({ exec }) => ({
        user: { exec: exec({ prompt: "Code: " }, fields) },
        typed: "123456",
        ...bearer("123456", { plugin: { terminals: [0, 2], info: { spec: { interactive: true } } } }),
      }),
    ]),
  ),
  "Never, on a terminal": ({ exec }) => ({
    user: { exec: exec(TOKEN, { interactiveMode: "Never" }) },
    typed: "",
    expected: { plugin: { terminals: [2], info: { spec: { interactive: false } } } },
  }),
  "v1 with no interactiveMode": ({ exec }) => ({
    user: { exec: exec(TOKEN, { interactiveMode: undefined }) },
    ...{ onlyWe: true, ...bearer("from-plugin") },
  }),
  v1alpha1: ({ exec }) => ({
    user: { exec: exec(TOKEN, { apiVersion: `${V1}alpha1` }) },
    ...{ onlyWe: true, ...bearer("from-plugin") },
  }),
};

const authProviders: Cases = {
  "a valid oidc token": () => ({
    user: oidc({ "idp-issuer-url": `https://${NAME}`, "id-token": VALID }),
    ...bearer(VALID),
  }),
  "an expired oidc token with no refresh token": () => ({
    user: oidc({ "idp-issuer-url": `https://${NAME}`, "id-token": EXPIRED }),
    error: /no refresh-token/,
  }),
  ...Object.fromEntries(
    (["header", "form"] as const).map((place) => [
      `an oidc token is refreshed and saved, with the client's secret in the ${place}`,
      async ({ servers }) => ({
        user: oidc({
          "idp-issuer-url": await servers.issuer(stranger.issue("issuer"), VALID, place),
          "idp-certificate-authority-data": btoa(stranger.cert),
          ...{ "client-secret": "s3cret", "id-token": EXPIRED, "refresh-token": "first" },
        }),
        ...bearer(VALID, { refreshed: ["first"], saved: { "id-token": VALID, "refresh-token": "next" } }),
      }),
    ]),
  ),
  "an oidc issuer that refuses": async ({ servers, file }) => ({
    user: oidc({
      "idp-issuer-url": await servers.issuer(SERVING, VALID, "form"),
      ...{ "idp-certificate-authority": file("ca.crt", root.cert), "refresh-token": "first" },
    }),
    error: /answered invalid_client/,
  }),
  "an unknown provider": () => ({ user: { "auth-provider": { name: "other" } }, error: /other is unknown/ }),
  "gcp, which kubectl has dropped": () => ({
    user: { "auth-provider": { name: "gcp", config: { "access-token": "abc" } } },
    ...{ onlyWe: true, ...bearer("abc") },
  }),
};

const belowIntermediate = intermediate.issue("server");
const chain = { ...belowIntermediate, cert: belowIntermediate.cert + intermediate.cert };
const UNTRUSTED = /certificate.*check the kubeconfig's certificate authority/;

/** Each is run over both versions of HTTP, and through a proxy, since each of those opens its connections itself. */
export const TRUST: Cases = {
  "an intermediate authority": () => ({ api: { tls: chain }, cluster: trusting(intermediate.cert) }),
  "an intermediate authority that the server does not send": () => ({
    api: { tls: belowIntermediate },
    cluster: trusting(intermediate.cert),
  }),
  "the root above an intermediate": () => ({ api: { tls: chain } }),
  "the server's own certificate": () => ({ cluster: trusting(SERVING.cert) }),
  "another intermediate of the same root": () => ({
    api: { tls: chain },
    cluster: trusting(new Authority(root).cert),
    error: UNTRUSTED,
  }),
  "no authority": () => ({ cluster: trusting(), error: UNTRUSTED }),
  "no authority, and SSL_CERT_FILE": ({ file }) => ({
    cluster: trusting(),
    env: { SSL_CERT_FILE: file("roots.pem", `# Ours\n${stranger.cert}${root.cert}`) },
  }),
  "no authority, and SSL_CERT_DIR": ({ file }) => ({
    cluster: trusting(),
    env: { SSL_CERT_DIR: `/nowhere:${file("roots/any-name", root.cert).replace("/any-name", "")}` },
  }),
  "an authority in the kubeconfig shuts out SSL_CERT_FILE": ({ file }) => ({
    cluster: trusting(stranger.cert),
    env: { SSL_CERT_FILE: file("roots.pem", root.cert) },
    error: /certificate/,
  }),
  "insecure-skip-tls-verify": () => ({ cluster: { ...trusting(), "insecure-skip-tls-verify": true } }),
  "a name in tls-server-name": () => ({
    cluster: { "tls-server-name": NAME },
    user: ALICE,
    ...sends({ serverName: NAME, certificate: "alice" }),
  }),
  "an address in tls-server-name": () => ({
    api: { tls: root.issue("server", [], ["192.0.2.1"]) },
    cluster: { "tls-server-name": "192.0.2.1" },
    ...sends({ serverName: undefined }),
  }),
  "a wrong name in tls-server-name": () => ({
    cluster: { "tls-server-name": "other.invalid" },
    error: /does not match/,
  }),
  "a wrong address in tls-server-name": () => ({
    cluster: { "tls-server-name": "192.0.2.1" },
    error: /does not match/,
  }),
  "a certificate for another address": () => ({
    api: { tls: root.issue("server", [], ["localhost"]) },
    error: /does not match/,
  }),
};

const servers: Cases = {
  "an authority that is not in PEM": () => ({ cluster: trusting("words"), error: /not in PEM format/ }),
  "an authority beside insecure-skip-tls-verify": () => ({
    cluster: { "insecure-skip-tls-verify": true },
    onlyWe: true,
  }),
  "a path in the address": () => ({
    cluster: (server) => ({ server: `${server}/k8s/clusters/c-1/` }),
    // In some releases, --raw drops the path.
    kubectl: ["api-versions"],
    ...sends({ prefix: "/k8s/clusters/c-1" }),
  }),
  "plain HTTP gets no credentials, and runs no plugin": ({ exec }) => ({
    api: {},
    user: { token: "abc", exec: exec({ exitCode: 1 }), as: "bob" },
    ...sends({ authorization: undefined, impersonate: { user: ["bob"] } }, { plugin: undefined }),
  }),
  "plain HTTP that wants credentials": () => ({ api: { refuse: () => 401 }, error: /sent only over https/ }),
  "an address with no scheme": () => ({
    api: {},
    cluster: (server) => ({ server: server.replace("http://", ""), ...trusting() }),
    user: {},
  }),
  DISABLE_HTTP2: () => ({ env: { DISABLE_HTTP2: "1" }, ...sends({ httpVersion: "1.1" }) }),
  ...Object.fromEntries(
    [429, 503].map((code) => [
      `${code} with Retry-After`,
      () => ({ api: { tls: SERVING, refuse: (_, repeats) => repeats < 2 && code } }),
    ]),
  ),
};

const through = (proxy: object) =>
  sends({ httpVersion: "2.0", serverName: NAME }, { proxy: { target: `${NAME}:6443`, ...proxy } });

const proxies: Cases = {
  "socks5 leaves the name to the proxy": async ({ servers }) => ({
    cluster: named({ "proxy-url": `socks5://${await servers.socksProxy()}` }),
    ...through({}),
  }),
  "socks5 with a password": async ({ servers }) => ({
    cluster: named({ "proxy-url": `socks5://me:p%40w@${await servers.socksProxy()}` }),
    ...through({ login: "me:p@w" }),
  }),
  "socks5 in HTTPS_PROXY": async ({ servers }) => ({
    cluster: named({}),
    env: { HTTPS_PROXY: `socks5://${await servers.socksProxy()}` },
    ...through({}),
  }),
  "http with a password, before HTTPS_PROXY": async ({ servers }) => ({
    cluster: named({ "proxy-url": `http://me:p%40w@${await servers.httpProxy()}` }),
    env: { HTTPS_PROXY: `http://${await servers.httpProxy({ status: 403 })}` },
    ...through({ method: "CONNECT", login: "me:p@w" }),
  }),
  "https_proxy with no scheme": async ({ servers }) => ({
    cluster: named({}),
    env: { https_proxy: await servers.httpProxy() },
    ...through({}),
  }),
  "HTTPS_PROXY is not used for loopback": async ({ servers }) => ({
    env: { HTTPS_PROXY: await servers.httpProxy() },
    expected: { proxy: undefined },
  }),
  "an IPv6 address": async ({ servers }) => ({
    cluster: {
      server: "https://[::1]:6443",
      "tls-server-name": NAME,
      "proxy-url": `http://${await servers.httpProxy()}`,
    },
    ...through({ target: "[::1]:6443" }),
  }),
  "https, signed by the cluster's authority": async ({ servers }) => ({
    cluster: named({ "proxy-url": `https://${await servers.httpProxy({ tls: SERVING })}` }),
    ...through({}),
  }),
  "https, signed by one of the system's": async ({ servers, file }) => ({
    cluster: named({ "proxy-url": `https://${await servers.httpProxy({ tls: stranger.issue("proxy") })}` }),
    env: { SSL_CERT_FILE: file("roots.pem", stranger.cert) },
    ...{ onlyWe: true, ...through({}) },
  }),
  "https, signed by a stranger": async ({ servers }) => ({
    cluster: named({ "proxy-url": `https://${await servers.httpProxy({ tls: stranger.issue("proxy") })}` }),
    error: /the proxy https:\S+ failed: .*certificate/,
  }),
  "a plain HTTP server": async ({ servers }) => ({
    api: {},
    cluster: { server: `http://${NAME}:8080` },
    env: { HTTP_PROXY: `http://me:pw@${await servers.httpProxy()}` },
    expected: { proxy: { method: "GET", target: `${NAME}:8080`, login: "me:pw" } },
  }),
  "one that refuses": async ({ servers }) => ({
    cluster: named({ "proxy-url": `http://me:s3cret@${await servers.httpProxy({ status: 407 })}` }),
    error: /the proxy http:\S+ failed: it answered 407/,
  }),
  "an unknown scheme": () => ({
    cluster: { "proxy-url": "ftp://me:s3cret@127.0.0.1" },
    error: /proxy-url is not an http/,
  }),
};

export const CASES = { users, "exec plugins": plugins, "auth providers": authProviders, servers, proxies };
