// The syntax of Kubernetes names and labels. A function named as in k8s.io/apimachinery checks what it does there, and
// an `isLoose` one accepts more. This file is loaded for `--help`, so it imports nothing.

const DNS1123_LABEL = /^[a-z0-9]([-a-z0-9]*[a-z0-9])?$/;
const LOOSE_DNS1123_SUBDOMAIN = /^[a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?$/;
/** A label value that is not empty, or the part of a label key after its prefix. */
const LABEL_NAME = /^[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$/;
const LOOSE_LABEL_NAME = /^[A-Za-z0-9][-\w.]{0,62}$/;

/** Such as a namespace: up to 63 lower-case letters, digits and inner hyphens. */
export function isDNS1123Label(value: string): boolean {
  return value.length <= 63 && isLooseDNS1123Label(value);
}

/** Like `isDNS1123Label`, but of any length. */
export function isLooseDNS1123Label(value: string): boolean {
  return DNS1123_LABEL.test(value);
}

/** Such as the name of most objects: labels joined by dots, up to 253 characters in all. */
export function isDNS1123Subdomain(value: string): boolean {
  return value.length <= 253 && value.split(".").every(isLooseDNS1123Label);
}

/** Like `isDNS1123Subdomain`, but a dot may be next to a hyphen or another dot, as in `a..b`. */
export function isLooseDNS1123Subdomain(value: string): boolean {
  return LOOSE_DNS1123_SUBDOMAIN.test(value);
}

/** A label key, such as `team` or `example.com/team`. */
export function isQualifiedName(value: string): boolean {
  const slash = value.indexOf("/");
  return LABEL_NAME.test(value.slice(slash + 1)) && (slash < 0 || isDNS1123Subdomain(value.slice(0, slash)));
}

/** Like `isQualifiedName`, but the name may end in `-`, `_` or `.`, and the prefix may have `-` and `.` anywhere. */
export function isLooseQualifiedName(value: string): boolean {
  return LOOSE_LABEL_NAME.test(value.replace(/^[-a-z0-9.]{1,253}\//, ""));
}

export function isValidLabelValue(value: string): boolean {
  return value === "" || LABEL_NAME.test(value);
}

/** Like `isValidLabelValue`, but it may end in `-`, `_` or `.`. */
export function isLooseLabelValue(value: string): boolean {
  return value === "" || LOOSE_LABEL_NAME.test(value);
}

/**
 * What the API server requires of every name. Most kinds require more, but RBAC's do not. Unlike apimachinery's, this
 * also refuses a name that is empty or longer than 1024 characters.
 */
export function isValidPathSegmentName(value: string): boolean {
  return /^(?!\.\.?$)[^/%]{1,1024}$/.test(value);
}

/** A DNS-1035 label in any case, which the API server requires of a CRD's kind. The length is not checked. */
export function isKindName(value: string): boolean {
  return /^[A-Za-z]([-A-Za-z0-9]*[A-Za-z0-9])?$/.test(value);
}

/** The kind in an object reference. Unlike `isKindName`, it has at most 63 characters and may end in a hyphen. */
export function isReferenceKind(value: string): boolean {
  return /^[A-Za-z][-A-Za-z0-9]{0,62}$/.test(value);
}
