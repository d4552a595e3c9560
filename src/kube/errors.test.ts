import { expect, test } from "vitest";
import { ApiError, errorFromStatus, hasCode, isTooLarge, NotServedError, retryAfterOf } from "./errors.ts";

test("a Status gives the code, the reason and the message", () => {
  const status = { code: 409, reason: "Conflict", message: "it has changed" };
  expect(errorFromStatus(status)).toMatchObject(status);
  expect(errorFromStatus({}, 502)).toMatchObject({ code: 502, message: "the API server answered HTTP 502" });
  expect(errorFromStatus({ code: 401, message: "Unauthorized" }).message).toMatch(/log in again/);
});

test.for([
  ["FieldManagerConflict", "FieldManagerConflict"],
  ["ResourceVersionTooLarge", "ResourceVersionTooLarge"],
  ["FieldValueInvalid", "Invalid"],
])("the cause %s gives the reason %s", ([cause, reason]) => {
  expect(errorFromStatus({ reason: "Invalid", details: { causes: [{ reason: cause }] } }).reason).toBe(reason);
});

test("Retry-After comes from the header, else the body, and has a ceiling", () => {
  const status = { details: { retryAfterSeconds: 2 } };
  const errors = [undefined, 5, 86_400].map((header) => errorFromStatus(status, 429, header));
  expect([...errors, new Error()].map(retryAfterOf)).toEqual([2000, 5000, 300_000, 0]);
});

test("the server's text becomes one short, harmless line that keeps its reason", () => {
  const { message } = errorFromStatus({ message: `a\n\u001b[2J${"b".repeat(5000)}: field is immutable` });
  expect(message).toMatch(/^a \\u001b\[2Jb+…b+: field is immutable$/);
  expect(message).toHaveLength(600);
});

test("only an API error has a code", () => {
  const errors = [new NotServedError("apps", "Widget"), new ApiError(500, "", ""), { code: 404 }];
  expect(errors.map((error) => hasCode(error, 403, 404))).toEqual([true, false, false]);
});

test.for([
  [413, "Request entity too large: limit is 3145728", true],
  [500, "etcdserver: request is too large", true],
  [500, "rpc error: code = ResourceExhausted desc = trying to send message larger than max (3 vs. 2)", true],
  [500, "etcdserver: request timed out", false],
] as const)("%d %s is about size: %s", ([code, message, expected]) => {
  expect(isTooLarge(errorFromStatus({ code, message }))).toBe(expected);
});
