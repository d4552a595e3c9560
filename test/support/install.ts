// Fetches the control plane before the first test, so that a slow download counts against no test's time.
import { findProgram } from "./programs.ts";

export async function setup() {
  await findProgram("etcd");
  await findProgram("kube-apiserver");
}
