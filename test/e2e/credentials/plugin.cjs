// An exec plugin. It records how it was run, and then does what the JSON in PLUGIN says.
const { appendFileSync, existsSync, readFileSync, readSync, writeSync } = process.getBuiltinModule("node:fs");
const { isatty } = process.getBuiltinModule("node:tty");

const {
  record,
  say,
  prompt,
  lasts = 0,
  done,
  gate,
  exitCode,
  output,
  statuses = [{}],
  apiVersion,
} = JSON.parse(process.env.PLUGIN);
const info = JSON.parse(process.env.KUBERNETES_EXEC_INFO);
const earlierRuns = existsSync(record) ? readFileSync(record, "utf8").split("\n").length - 1 : 0;
const { FROM_SHELL, FROM_KUBECONFIG } = process.env;
const run = {
  args: process.argv.slice(2),
  env: { FROM_SHELL, FROM_KUBECONFIG },
  info,
  terminals: [0, 2].filter(isatty),
};
appendFileSync(record, `${JSON.stringify(run)}\n`);

if (say) writeSync(2, `${say}\n`);
// The last status is repeated.
const status = { ...(statuses[earlierRuns] ?? statuses.at(-1)) };
if (prompt) {
  writeSync(2, prompt);
  const line = Buffer.alloc(200);
  status.token = line.toString("utf8", 0, readSync(0, line)).trim();
  if (!status.token) process.exit(1);
}

const parent = process.ppid;
function finish() {
  // A program that is killed cannot end its plugin.
  if (process.ppid !== parent) return;
  if (gate && !existsSync(gate)) return setTimeout(finish, 20);
  if (done) writeSync(2, `${done}\n`);
  if (exitCode) process.exit(exitCode);
  if (status.lifetime) status.expirationTimestamp = new Date(Date.now() + status.lifetime).toISOString();
  console.log(output ?? JSON.stringify({ kind: "ExecCredential", apiVersion: apiVersion ?? info.apiVersion, status }));
}
setTimeout(finish, lasts);
