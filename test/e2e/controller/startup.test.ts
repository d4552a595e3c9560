// How `run` finds its cluster, and what it says when it cannot.
import { once } from "node:events";
import { createServer } from "node:http";
import { connect } from "node:net";
import { delimiter, join } from "node:path";
import { describe, expect, test } from "vitest";
import { Authority, freePort, FULL_RIGHTS_GROUP, Reconciler, runCli, startStabilizer } from "../../support/index.ts";
import { useControlPlane } from "../../support/vitest.ts";

async function expectOneLine(flags: string[], cause: RegExp) {
  const { code, stdout, stderr } = await runCli(["run", ...flags]);
  expect({ code, stdout }).toEqual({ code: 1, stdout: "" });
  expect(stderr.trimEnd().split("\n")).toEqual([expect.stringMatching(cause)]);
}

describe.concurrent("one line and exit code 1", () => {
  const plane = useControlPlane({ crds: "none" });

  test.for([
    ["--no-such-flag", /--no-such-flag/],
    ["--group-statsu=never", /--group-statsu/],
    ["--group-status=sometimes", /--group-status.*always/],
    ["--max-concurrent-reconciles=0", /--max-concurrent-reconciles/],
    ["--max-concurrent-reconciles=many", /--max-concurrent-reconciles/],
    ["--deadline=30", /--deadline/],
    ["--soak=-1s", /--soak/],
    ["--log-level=loud", /--log-level/],
    ["--context=elsewhere", /elsewhere/],
  ])("for %s", ([flag, cause]) => expectOneLine(["--kubeconfig", plane.kubeconfig(), flag], cause));

  test("with no configuration at all", () => expectOneLine([], /--kubeconfig/));

  test("for a missing kubeconfig", () => expectOneLine(["--kubeconfig", join(plane.folder, "absent")], /absent/));

  test("for a kubeconfig that does not parse", () =>
    expectOneLine(["--kubeconfig", plane.writeFile("broken", "clusters: [")], /broken/));

  test("for an unreachable server", async () => {
    const address = `127.0.0.1:${await freePort()}`;
    await expectOneLine(["--kubeconfig", plane.kubeconfig({ server: `https://${address}` })], new RegExp(address));
  });

  test("for a server that the kubeconfig's authority did not sign", () => {
    const cluster = { "certificate-authority-data": btoa(new Authority().cert) };
    return expectOneLine(["--kubeconfig", plane.kubeconfig({ cluster })], /certificate/);
  });

  test("for a token that the server refuses", () =>
    expectOneLine(
      ["--kubeconfig", plane.kubeconfig({ credentials: { token: "wrong" } })],
      /credentials|unauthorized/i,
    ));

  test("for missing CRDs", () =>
    expectOneLine(["--kubeconfig", plane.kubeconfig()], /install.*Config Sync|Config Sync.*install/i));

  test("for a rule that does not compile", () => {
    const rules = plane.writeFile(
      "rules.yaml",
      "- apiVersion: example.com/v1\n  kind: Widget\n  current: status.ready ==\n",
    );
    return expectOneLine(["--kubeconfig", plane.kubeconfig(), "--rules", rules], /rules\.yaml\D+3/);
  });
});

describe.concurrent("credentials", () => {
  const plane = useControlPlane();

  /** Runs the controller until it has written, stops it, and gives the users that the server saw writing. */
  async function writers(flags: string[], env?: NodeJS.ProcessEnv) {
    const namespace = await plane.namespace();
    const condition = await (await Reconciler.create(plane.api, { namespace })).record();
    const stabilizer = await startStabilizer([...flags, "--namespace", namespace], { env });
    await condition.until("Pending");
    expect(await stabilizer.stop()).toMatchObject({ code: 0, stdout: "" });
    return [...new Set((await plane.audit.writes({ namespace })).map(({ user }) => user))];
  }

  function plugin(name, status) {
    const apiVersion = "client.authentication.k8s.io/v1";
    const script = plane.writeFile(`${name}.js`, "console.log(process.env.ANSWER);");
    const env = [{ name: "ANSWER", value: JSON.stringify({ apiVersion, kind: "ExecCredential", status }) }];
    return { exec: { apiVersion, command: process.execPath, args: [script], env, interactiveMode: "Never" } };
  }

  const ways = {
    "a token": ({ token }) => ({ token }),
    "a token file": ({ name, token }) => ({ tokenFile: plane.writeFile(`${name}.token`, `${token}\n`) }),
    "a client certificate": (_, { cert, key }) => ({
      "client-certificate-data": btoa(cert),
      "client-key-data": btoa(key),
    }),
    "certificate files, named relative to the kubeconfig": ({ name }, { cert, key }) => {
      plane.writeFile(`${name}.crt`, cert);
      plane.writeFile(`${name}.key`, key);
      return { "client-certificate": `${name}.crt`, "client-key": `${name}.key` };
    },
    "an exec plugin's token": ({ name, token }) => plugin(name, { token }),
    "an exec plugin's certificate": ({ name }, { cert, key }) =>
      plugin(name, { clientCertificateData: cert, clientKeyData: key }),
  };
  test.for(Object.keys(ways))("%s", async (way) => {
    const user = plane.users.withAllRights();
    const credentials = ways[way](user, plane.authority.issue(user.name, [FULL_RIGHTS_GROUP]));
    expect(await writers(["--kubeconfig", plane.kubeconfig({ credentials })])).toEqual([user.name]);
  });

  test("through proxy-url", async ({ onTestFinished }) => {
    // Nothing listens at the kubeconfig's address, so only the tunnel leads to the server.
    const address = `127.0.0.1:${await freePort()}`;
    const asked = new Set();
    const tunnel = createServer().on("connect", (request, client) => {
      asked.add(request.url);
      const server = connect(plane.port, "127.0.0.1", () => client.write("HTTP/1.1 200 OK\r\n\r\n"));
      client.pipe(server).pipe(client);
      for (const socket of [client, server]) socket.on("error", () => (client.destroy(), server.destroy()));
    });
    await once(tunnel.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void tunnel.close());
    const cluster = { "proxy-url": `http://127.0.0.1:${tunnel.address().port}` };
    const kubeconfig = plane.kubeconfig({ server: `https://${address}`, cluster });
    expect(await writers(["--kubeconfig", kubeconfig])).toEqual(["stabilizer"]);
    expect([...asked]).toEqual([address]);
  });

  test("from a KUBECONFIG list: the first file's context, or that of --context", async () => {
    const users = [plane.users.withAllRights(), plane.users.withAllRights()];
    const files = users.map((user) => plane.kubeconfig({ user, context: user.name }));
    const env = { KUBECONFIG: [join(plane.folder, "absent"), ...files].join(delimiter) };
    expect(await writers([], env)).toEqual([users[0].name]);
    expect(await writers(["--context", users[1].name], env)).toEqual([users[1].name]);
  });
});
