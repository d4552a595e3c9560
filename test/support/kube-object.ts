/** Any object names itself: `apiVersion`, `kind`, `metadata.name` and `metadata.namespace` are all that is read. */
export interface Ref {
  apiVersion: string;
  kind: string;
  metadata: { name?: string; namespace?: string; [field: string]: any };
}
export type KubeObject = Ref & Record<string, any>;
