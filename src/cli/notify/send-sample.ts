import { isHash } from "../../engine/report/sync-report.ts";
import { runAttempt } from "../../notify/delivery/attempt.ts";
import { HttpNetwork } from "../../notify/delivery/network.ts";
import { isGitHost, type Destination } from "../../notify/destination.ts";
import { projectToMark } from "../../notify/project.ts";
import { receiverFor } from "../../notify/receivers/by-type.ts";
import { formatRepository, parseRepository } from "../../notify/repository.ts";
import { monotonicNow } from "../../util/clock.ts";
import { UserError } from "../../util/errors.ts";
import { escapeControls } from "../../util/text.ts";
import { EXIT } from "../report/exit-codes.ts";
import { exit, joinLines, sanitize, write } from "../terminal/terminal.ts";
import { DryRun } from "./dry-run.ts";
import { readConfig } from "./file.ts";
import type { NotifyTestFlags } from "./flags.ts";
import { sampleOf } from "./sample.ts";

interface Answer {
  readonly failed: boolean;
  readonly lines: readonly string[];
}

export async function sendSample(name: string | undefined, flags: NotifyTestFlags): Promise<void> {
  const repository = repositoryOf(flags);
  const { cluster, destinations } = await readConfig(flags.notify);
  const chosen = destinations.filter((destination) => name === undefined || destination.name === name);
  if (chosen.length === 0) {
    const names = destinations.map((destination) => destination.name).join(", ");
    throw new UserError(
      names ? `no destination is called "${name}"; choose from ${names}` : "the file has no destinations",
    );
  }
  const network = new HttpNetwork();
  const ask = async (destination: Destination): Promise<Answer> => {
    const [title, now] = [`${destination.name} (${destination.type})`, monotonicNow()];
    const sample = sampleOf(now, flags.commit, repository);
    if (repository && name === undefined && isGitHost(destination) && !projectToMark(destination, sample.notice)) {
      return { failed: false, lines: [`${title}: skipped, since the repository is not under its repositories`] };
    }
    const receiver = receiverFor(destination, cluster);
    const checkLogin = repository ? undefined : receiver.checkLogin;
    const dryRun = flags.dryRun ? new DryRun() : undefined;
    const { result, explanation } = await runAttempt(
      { destination, network: dryRun ?? network, now },
      checkLogin ?? ((attempt) => receiver.send([sample], attempt)),
    );
    if (result !== "delivered") return { failed: true, lines: [`${title}: ${result}: ${sanitize(explanation)}`] };
    const hint = checkLogin ? "; to mark a commit, give --repository and --commit" : "";
    if (dryRun) return { failed: false, lines: [`# ${title}${hint}`, ...dryRun.lines.map(escapeControls)] };
    return { failed: false, lines: [`${title}: ${checkLogin ? "logged in" : "delivered"}: ${explanation}${hint}`] };
  };

  let failed = false;
  // One at a time, since destinations may share a receiver and its rate limit.
  for (const destination of chosen) {
    const answer = await ask(destination);
    failed ||= answer.failed;
    await write(process.stdout, joinLines(answer.lines));
  }
  await exit(failed ? EXIT.error : EXIT.succeeded);
}

function repositoryOf({ repository, commit }: NotifyTestFlags): string | undefined {
  if (repository === undefined && commit === undefined) return undefined;
  if (repository === undefined || commit === undefined)
    throw new UserError("--repository and --commit go together; give both");
  if (!isHash(commit)) throw new UserError("--commit must be a full hash, as `git rev-parse HEAD` prints it");
  const parsed = parseRepository(repository);
  if (!parsed)
    throw new UserError("--repository must be a URL that git can clone, such as https://github.com/acme/shop");
  return formatRepository(parsed);
}
