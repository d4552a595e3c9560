import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { isatty } from "node:tty";
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { redirectLoginOutput } from "../../../src/util/logins.ts";
import { root, SERVING } from "./cases.ts";
import { plugin, type Behaviour } from "./plugin.ts";
import { Servers } from "./servers.ts";
import { poll, temporaryFolder } from "../../support/index.ts";
import { HttpApi, type HttpOptions } from "../../../src/kube/http/http-api.ts";

const MINUTE = 60_000;

beforeEach(() => void vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance"] }));
afterEach(() => void vi.useRealTimers());

async function connect(behaviour: Behaviour, options?: HttpOptions) {
  const servers = new Servers();
  const { exec, runs } = plugin(behaviour);
  const cluster = { server: await servers.api({ tls: SERVING }), "certificate-authority-data": btoa(root.cert) };
  const api = new HttpApi({ name: "test", namespace: "", cluster, user: { exec } }, {}, options);
  onTestFinished(() => {
    api.close();
    servers.stop();
  });
  /** Who the server sees after this much more time. */
  const after = async (time: number) => {
    vi.advanceTimersByTime(time);
    await api.request({ path: "/apis" });
    const { authorization, certificate } = servers.requests.at(-1)!;
    return authorization ?? certificate;
  };
  return { api, servers, runs, after };
}

test("a login is kept until it expires, and for good if it names no expiry", async () => {
  const { after } = await connect({
    statuses: [{ token: "1", lifetime: 10 * MINUTE }, { token: "2" }, { token: "3" }],
  });
  const seen = [await after(0), await after(9 * MINUTE), await after(MINUTE + 2000), await after(600 * MINUTE)];
  expect(seen).toEqual(["Bearer 1", "Bearer 1", "Bearer 2", "Bearer 2"]);
});

test("a login that has expired on arrival is kept for a minute", async () => {
  const { after } = await connect({ statuses: [{ token: "1", lifetime: -60 * MINUTE }, { token: "2" }] });
  expect([await after(0), await after(MINUTE - 1), await after(1)]).toEqual(["Bearer 1", "Bearer 1", "Bearer 2"]);
});

test("a renewed certificate gets a new connection", async () => {
  const statuses = ["first", "second"].map((name) => root.issue(name));
  const { after } = await connect({
    statuses: statuses.map(({ cert, key }) => ({ clientCertificateData: cert, clientKeyData: key, lifetime: MINUTE })),
  });
  expect([await after(0), await after(2 * MINUTE)]).toEqual(["first", "second"]);
});

test.for([
  { writesAwaitLogin: true, write: "fulfilled", sent: 3 },
  { writesAwaitLogin: false, write: "rejected", sent: 2 },
])(
  "after a login of an hour, a read and a watch are sent, and a write is $write",
  async ({ write, sent, ...options }) => {
    const gate = join(temporaryFolder(), "gate");
    const { api, servers } = await connect({ statuses: [{ token: "1" }], gate }, options);
    const results = Promise.allSettled([
      api.request({ path: "/apis" }),
      api.stream({ path: "/apis" }, { opened: () => {}, line: () => {} }),
      api.request({ method: "POST", path: "/apis", body: {} }),
    ]);
    vi.advanceTimersByTime(60 * MINUTE);
    writeFileSync(gate, "");
    expect((await results).map(({ status }) => status)).toEqual(["fulfilled", "fulfilled", write]);
    expect(servers.requests).toHaveLength(sent);
  },
);

test.skipIf(isatty(2))("a plugin that takes a minute is named", async () => {
  const [gate, output] = [join(temporaryFolder(), "gate"), vi.fn()];
  redirectLoginOutput(output);
  const { after, runs } = await connect({ statuses: [{ token: "1" }], gate });
  const request = after(0);
  await poll("the plugin", () => runs().length > 0);
  expect(output).not.toHaveBeenCalled();
  vi.advanceTimersByTime(MINUTE);
  expect(output.mock.calls).toEqual([[`still waiting for the exec plugin ${process.execPath}\n`]]);
  writeFileSync(gate, "");
  expect(await request).toBe("Bearer 1");
});
