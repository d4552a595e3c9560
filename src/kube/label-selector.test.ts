import fc from "fast-check";
import { expect, test } from "vitest";
import { UserError } from "../util/errors.ts";
import { parseLabelSelector } from "./label-selector.ts";

const LABELS = { team: "shop", "example.com/tier": "7", empty: "" };

test.for([
  ["", true],
  ["team=shop", true],
  ["team == shop", true],
  ["team=bank", false],
  ["team!=shop", false],
  ["absent!=shop", true],
  ["team in (bank, shop)", true],
  ["team notin (bank,shop)", false],
  ["absent notin (a)", true],
  ["absent in (a,)", false],
  ["empty=", true],
  ["absent=", false],
  ["team", true],
  ["!team", false],
  ["! absent", true],
  ["constructor", false],
  ["example.com/tier>6", true],
  ["example.com/tier>7", false],
  ["example.com/tier<7", false],
  ["example.com/tier<10", true],
  ["team>0", false],
  ["team in (a,shop),empty,absent!=a", true],
  ["team in (a,shop),absent", false],
] as const)("%j matches: %s", ([text, matches]) => expect(parseLabelSelector(text).matches(LABELS)).toBe(matches));

test.for([
  ["b=2, a==1", "a=1,b=2"],
  ["a in (1)", "a=1"],
  ["a notin ( 2,1,2 )", "a notin (1,2)"],
  ["a,a,\t! b", "!b,a"],
  ["a > 007", "a>7"],
  ["  ", ""],
])("%j has the canonical form %j", ([text, spelled]) => expect(parseLabelSelector(text).text).toBe(spelled));

test.for([
  ["a=1,", /"" .* not a requirement/],
  ["a in 1", /not a requirement/],
  ["a in (1", /not a requirement/],
  ["a=b=c", /"b=c" .* not a label value/],
  [`a=${"v".repeat(64)}`, /not a label value/],
  ["-a", /"-a" .* not a label key/],
  ["Example.com/a", /not a label key/],
  ["a/b/c", /not a label key/],
  ["a>x", /"x" .* not a whole number/],
  ["a".repeat(16_385), /16384 characters/],
] as const)("refusal %#", ([text, cause]) => expect(() => parseLabelSelector(text)).toThrow(cause));

test("any text is refused in one line, or has an equivalent canonical form", () => {
  const unit = fc.constantFrom(..."team|shop|7|empty|=|!=|!|>|<|,| |\n| in | notin |(|)|\u001b".split("|"));
  fc.assert(
    fc.property(fc.string({ unit, maxLength: 8 }), (text) => {
      let selector;
      try {
        selector = parseLabelSelector(text);
      } catch (error) {
        expect(error).toBeInstanceOf(UserError);
        return void expect(error.message).not.toMatch(/\p{Cc}/u);
      }
      const again = parseLabelSelector(selector.text);
      expect([again.text, again.matches(LABELS)]).toEqual([selector.text, selector.matches(LABELS)]);
    }),
    { numRuns: 2000 },
  );
});
