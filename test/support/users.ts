// The users in the API server's token file, and their rights.
import { randomUUID } from "node:crypto";
import type { Api } from "./api.ts";
import { poll } from "./waiting.ts";

export interface User {
  name: string;
  token: string;
}

export interface Rule {
  apiGroups: string[];
  resources: string[];
  verbs: string[];
  resourceNames?: string[];
}

/** Bound to cluster-admin. Unlike system:masters, it is subject to priority and fairness, as a real controller is. */
export const FULL_RIGHTS_GROUP = "stabilizers";
const RBAC = "rbac.authorization.k8s.io";
const POOL_SIZE = 500;

export class Users {
  readonly #lines: string[] = [];
  readonly admin = this.#add("admin", "system:masters");
  readonly controllerManager = this.#add("system:kube-controller-manager", "system:masters");
  readonly stabilizer = this.#add("stabilizer", FULL_RIGHTS_GROUP);
  // The server reads its token file only once, so spare users are made ahead.
  readonly #full = Array.from({ length: POOL_SIZE }, (_, n) => this.#add(`stabilizer-${n}`, FULL_RIGHTS_GROUP));
  readonly #powerless = Array.from({ length: POOL_SIZE }, (_, n) => this.#add(`nobody-${n}`, "nobodies"));

  #add(name: string, group: string): User {
    const token = randomUUID();
    this.#lines.push(`${token},${name},${name},${group}\n`);
    return { name, token };
  }

  #take(pool: User[]): User {
    const user = pool.shift();
    if (!user) throw new Error(`A control plane has only ${POOL_SIZE} spare users of each sort.`);
    return user;
  }

  /** A user not handed out before, who may do anything. */
  withAllRights(): User {
    return this.#take(this.#full);
  }

  /** A user not handed out before, who may only read discovery. */
  withNoRights(): User {
    return this.#take(this.#powerless);
  }

  tokenFile(): string {
    return this.#lines.join("");
  }
}

/** Binds a ClusterRole, and waits until the authorizer grants each of its rules. */
export async function bindRole(api: Api, subject: { kind: string; name: string }, role: string, namespace?: string) {
  const apiVersion = `${RBAC}/v1`;
  await api.create({
    apiVersion,
    kind: namespace ? "RoleBinding" : "ClusterRoleBinding",
    metadata: { generateName: `${role}-`, namespace },
    roleRef: { apiGroup: RBAC, kind: "ClusterRole", name: role },
    subjects: [{ apiGroup: RBAC, ...subject }],
  });
  const { rules } = await api.get({ apiVersion, kind: "ClusterRole", metadata: { name: role } });
  const who = subject.kind === "Group" ? { groups: [subject.name] } : { user: subject.name };
  for (const { apiGroups, resources, verbs, resourceNames } of rules.filter((rule: Rule) => rule.resources)) {
    const [resource, subresource] = resources[0].split("/");
    const asked = { group: apiGroups[0], resource, subresource, verb: verbs[0], name: resourceNames?.[0], namespace };
    const review = { spec: { ...who, resourceAttributes: asked } };
    await poll(`the rights of ${subject.name}`, async () => {
      return (await api.request("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", review)).status.allowed;
    });
  }
}

export async function grant(api: Api, user: User, rules: Rule[], namespace?: string) {
  const metadata = { generateName: "granted-" };
  const role = await api.create({ apiVersion: `${RBAC}/v1`, kind: "ClusterRole", metadata, rules });
  await bindRole(api, { kind: "User", name: user.name }, role.metadata.name!, namespace);
}
