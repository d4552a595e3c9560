// Fetches every program that some test needs, and fails if one cannot be had.
import { findProgram } from "./programs.ts";

const CONTROL_PLANE = ["etcd", "kube-apiserver", "kube-controller-manager", "kubectl"];
const TERMINAL = ["tmux", "zsh", "bash-completion"];

for (const name of [...CONTROL_PLANE, ...TERMINAL, "prometheus", "gitea", "actionlint", "shellcheck"]) {
  console.log(`${name}: ${await findProgram(name)}`);
}
