// Fetches every program that some test needs, and fails if one cannot be had.
import { findProgram } from "./programs.ts";

for (const name of ["etcd", "kube-apiserver", "kube-controller-manager", "kubectl", "prometheus", "gitea"]) {
  console.log(`${name}: ${await findProgram(name)}`);
}
