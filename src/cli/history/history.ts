import { clustersOf } from "../../engine/clusters.ts";
import { lastGoodOf, type Rollout } from "../../history/record.ts";
import { keyOf } from "../../kube/resource.ts";
import { UserError } from "../../util/errors.ts";
import { asTime } from "../../util/json.ts";
import { oneLine } from "../../util/text.ts";
import { scopeOf } from "../scope.ts";
import { printContextProblems } from "../report/contexts.ts";
import { EXIT } from "../report/exit-codes.ts";
import { exit, screenOf, write } from "../terminal/terminal.ts";
import { isSameCommit } from "../wait/awaited-commit.ts";
import { describeCommits, resolveCommit } from "./commits.ts";
import type { HistoryFlags } from "./flags.ts";
import { readHistories, type ClusterHistories } from "./read.ts";
import { render, type View } from "./render.ts";

const SYNCS_NAMED = 5;

export async function history(argument: string | undefined, flags: HistoryFlags): Promise<void> {
  const scope = scopeOf(argument, flags);
  const clusters = await clustersOf(flags);
  const results = await Promise.all(
    clusters.map((cluster) => readHistories(cluster, scope, flags.timeout || Infinity)),
  );
  const several = flags.contexts !== undefined;
  const incomplete = results.some(({ error }) => error);
  printContextProblems(results, { several, errors: true, listed: "histories" });
  if (flags.lastGood) return incomplete ? exit(EXIT.error) : printLastGood(results, several);

  const all = results.flatMap(({ syncs }) => syncs.flatMap(({ history }) => history.rollouts));
  const isChosen = await selectorOf(flags, all);
  const chosen = results.flatMap(({ syncs, now }) =>
    syncs.flatMap(({ history }) => history.rollouts.filter((rollout) => isChosen(rollout, now))),
  );
  const commits = await describeCommits(flags.stats ? [] : chosen.map(({ commit }) => commit));
  await write(
    process.stdout,
    await render(results, { ...flags, isChosen, commits, screen: await screenOf(process.stdout) }),
  );
  if (incomplete) return exit(EXIT.error);
  if (flags.commit && chosen.length === 0) return nothingFound(`no rollout of ${flags.commit} is recorded`);
  await exit(EXIT.succeeded);
}

async function selectorOf({ commit, since }: HistoryFlags, all: readonly Rollout[]): Promise<View["isChosen"]> {
  if (commit === undefined) {
    return ({ startedAt }, now) => since === undefined || (asTime(startedAt) ?? 0) >= now - since;
  }
  // A chart's version may be a tag in git too, so the record comes first.
  const recorded = all.some((rollout) => isSameCommit(commit, rollout.commit));
  const wanted = recorded ? commit : ((await resolveCommit(commit)) ?? commit);
  return (rollout) => isSameCommit(wanted, rollout.commit);
}

async function printLastGood(results: readonly ClusterHistories[], several: boolean): Promise<never> {
  const syncs = results.flatMap(({ context, syncs }) =>
    syncs.map(({ owner, history }) => ({
      name: `${several ? `${context}: ` : ""}${keyOf(owner)}`,
      commit: lastGoodOf(history.rollouts)?.commit,
    })),
  );
  const [commit, ...others] = new Set(syncs.map((sync) => sync.commit));
  if (others.length > 0) {
    const names =
      syncs
        .slice(0, SYNCS_NAMED)
        .map(({ name }) => name)
        .join(", ") + (syncs.length > SYNCS_NAMED ? ", …" : "");
    throw new UserError(
      `the syncs differ in their last good commit (${names}); choose one by NAME, --namespace or --context`,
    );
  }
  if (commit === undefined) return nothingFound("no good commit is recorded");
  // It is printed to become an argument of git, and whoever can write the record could have put an option there.
  if (!/^\w[\w.+/-]{0,255}$/.test(commit))
    throw new UserError(`the last good commit in the record of ${syncs[0]?.name} is malformed`);
  await write(process.stdout, `${commit}\n`);
  return exit(EXIT.succeeded);
}

function nothingFound(text: string): Promise<never> {
  process.stderr.write(`${oneLine(text)}\n`);
  return exit(EXIT.undecided);
}
