// The shape of a file in apis/. docs/health-rules.md describes it.

export interface CheckData {
  /** Tests joined by `&&`. Without it, the check always holds. */
  readonly when?: string;
  readonly then: "Current" | "InProgress" | "Failed";
  /** A list: the check is tried on each entry, to which paths that start with a dot refer. */
  readonly each?: string;
  /** With `{path}` for a value. The default describes the first test's field. */
  readonly message?: string;
}

export interface RuleData {
  /** `*.example.com` stands for every group under that domain. */
  readonly groups: readonly string[];
  /** Without it, every kind of the groups. */
  readonly kinds?: readonly string[];
  /** The checks compare generations themselves. */
  readonly ownGeneration?: boolean;
  readonly checks: readonly CheckData[];
}
