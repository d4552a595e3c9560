import { describe, expect, test } from "vitest";
import * as validation from "./validation.ts";

const a = (length: number) => "a".repeat(length);

const CASES: Record<keyof typeof validation, { accepts: string[]; refuses: string[] }> = {
  isDNS1123Label: {
    accepts: ["a", "0", "my-shop", a(63)],
    refuses: ["", "Shop", "-a", "a-", "a.b", "a_b", "a\n", a(64)],
  },
  isLooseDNS1123Label: { accepts: ["my-shop", a(64)], refuses: ["", "Shop", "a-", "a.b"] },
  isDNS1123Subdomain: {
    accepts: ["a", "example.com", "a-b.c", a(253)],
    refuses: ["", "A.b", ".a", "a.", "a..b", "a-.b", "a/b", a(254)],
  },
  isLooseDNS1123Subdomain: {
    accepts: ["a", "example.com", "a..b", "a-.b", a(253)],
    refuses: ["", "A.b", ".a", "a.", "a/b", a(254)],
  },
  isQualifiedName: {
    accepts: ["Team", "a_b.c-d", "example.com/Team", `${a(253)}/${a(63)}`],
    refuses: ["", "a-", "/a", "a/", "a/b/c", "Example.com/a", "a..b/c", a(64), `${a(254)}/a`],
  },
  isLooseQualifiedName: {
    accepts: ["Team", "a-", "example.com/Team", "a..b/c", "-/a", `${a(253)}/${a(63)}`],
    refuses: ["", "-a", "/a", "a/", "a/b/c", "Example.com/a", "a,b", a(64), `${a(254)}/a`],
  },
  isValidLabelValue: { accepts: ["", "V1.2_3-4", a(63)], refuses: ["-a", "a_", "a/b", "a b", a(64)] },
  isLooseLabelValue: { accepts: ["", "V1.2_3-4", "a_", a(63)], refuses: ["-a", "a/b", "a,b", "a)", a(64)] },
  isValidPathSegmentName: {
    accepts: ["system:node", "A b", "...", a(1024)],
    refuses: ["", ".", "..", "a/b", "a%2F", a(1025)],
  },
  isKindName: { accepts: ["Pod", "pod", "V1-Thing", a(64)], refuses: ["", "1Pod", "Pod-", "Pod."] },
  isReferenceKind: { accepts: ["Pod", "pod", "Pod-", a(63)], refuses: ["", "1Pod", "Pod.", a(64)] },
};

describe.each(Object.entries(CASES))("%s", (name, { accepts, refuses }) => {
  const isValid = validation[name as keyof typeof validation];
  test("accepts valid values", () => expect(accepts.filter((value) => !isValid(value))).toEqual([]));
  test("refuses invalid values", () => expect(refuses.filter(isValid)).toEqual([]));
});
