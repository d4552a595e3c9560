const STATUSLESS: ReadonlyMap<string, readonly string[]> = new Map([
  ["", ["ConfigMap", "Secret", "ServiceAccount", "Endpoints", "LimitRange", "PodTemplate"]],
  [
    "admissionregistration.k8s.io",
    [
      "MutatingAdmissionPolicy",
      "MutatingAdmissionPolicyBinding",
      "MutatingWebhookConfiguration",
      "ValidatingAdmissionPolicyBinding",
      "ValidatingWebhookConfiguration",
    ],
  ],
  ["apps", ["ControllerRevision"]],
  ["certificates.k8s.io", ["ClusterTrustBundle"]],
  ["coordination.k8s.io", ["Lease"]],
  ["discovery.k8s.io", ["EndpointSlice"]],
  ["networking.k8s.io", ["IngressClass", "IPAddress", "NetworkPolicy"]],
  ["node.k8s.io", ["RuntimeClass"]],
  ["policy", ["PodSecurityPolicy"]],
  ["rbac.authorization.k8s.io", ["ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding"]],
  ["resource.k8s.io", ["DeviceClass", "ResourceClaimTemplate", "ResourceSlice"]],
  ["scheduling.k8s.io", ["PriorityClass"]],
  ["storage.k8s.io", ["CSIDriver", "CSINode", "CSIStorageCapacity", "StorageClass", "VolumeAttributesClass"]],
]);

/** Whether this is a built-in kind with no status, whose verdict needs only its metadata unless a user's rule names it. */
export function isStatusless(group: string, kind: string): boolean {
  return STATUSLESS.get(group)?.includes(kind) ?? false;
}
