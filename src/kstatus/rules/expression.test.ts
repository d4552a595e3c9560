import { expect, test } from "vitest";
import { compileExpression } from "./expression.ts";

const object = {
  metadata: { name: "web-1", generation: 4, labels: { "app.kubernetes.io/name": "web", constructor: "x" } },
  spec: { replicas: 3, ratio: 0.5, gone: null, ports: [80, 443], mixed: { a: 1, b: "two" } },
  status: {
    observedGeneration: "4",
    ready: 2,
    since: "2025-01-01T00:00:00Z",
    long: `${"a".repeat(5000)}!`,
    many: Array.from({ length: 2000 }, (_, index) => index),
    conditions: [
      { type: "Ready", status: "True", observedGeneration: 4 },
      { type: "Issuing", status: "False" },
    ],
  },
  data: { key: "aGk=" },
};

test.each([
  "status.conditions.filter(e, e.type == 'Ready').all(e, e.observedGeneration == metadata.generation && e.status == 'True')",
  "status.conditions.exists_one(e, e.status == 'True') && !status.conditions.exists(e, e.type == 'Failed')",
  "status.conditions.exists(e, e.observedGeneration == 9 || e.type == 'Issuing')",
  "status.conditions.map(e, e.type) == ['Ready', 'Issuing'] && status.conditions.map(e, e.status == 'True', e.type).size() == 1",
  "status.ready + 1 == spec.replicas && spec.replicas / 2 == 1 && -status.ready < 0 && (1 + 2) * 3 == 9",
  "spec.ratio < 1 && spec.replicas > 2.5 && spec.replicas == 3.0 && double(spec.replicas) * spec.ratio == 1.5",
  "int(status.observedGeneration) == metadata.generation && status.observedGeneration == string(metadata.generation)",
  "status.observedGeneration != metadata.generation && spec.gone == null && metadata.name != null && status != null",
  "has(status.ready) && !has(status.phase) && has(status.conditions[0].observedGeneration) && !has(status.conditions[1].reason)",
  "status.?phase.orValue('none') == 'none' && status.?ready.hasValue() && metadata.labels[?'nope'].orValue('') == ''",
  "status.?conditions.orValue([]).exists(c, c.?reason.orValue('') == '') && !status.?a.?b.hasValue()",
  "status.?ready.optMap(n, n * 2).orValue(0) == 4 && !optional.ofNonZeroValue('').hasValue() && optional.of(1).value() == 1",
  "status.?ready == optional.of(2) && status.?phase == optional.none() && metadata.?name != optional.of('db')",
  "status.?phase != optional.of('Ready') && status.?ready != optional.none() && status.?ready != spec.?replicas",
  "metadata.labels['app.kubernetes.io/name'] == 'web' && metadata.labels.constructor == 'x' && 'ready' in status",
  "443 in spec.ports && metadata.name in ['web-1', 'db'] && spec.mixed == {'b': 'two', 'a': 1} && spec.ports != []",
  "metadata.name.matches('^(?i)WEB-[[:digit:]]+$') && matches(metadata.name, r'\\d') && !status.long.matches('^(a+)+$')",
  "metadata.name.replace('-', '') == 'web1' && 'aaa'.replace('a', 'b', 2) == 'bba' && metadata.name.charAt(0) == 'w'",
  "metadata.name.split('-').join('/') == 'web/1' && 'ab'.reverse().upperAscii() == 'BA' && strings.quote('a') == '\"a\"'",
  "'%s has %d'.format([metadata.name, spec.replicas]) == 'web-1 has 3' && ('a') + ('''b''') == \"ab\"",
  "sets.contains(spec.ports, [80]) && sets.intersects(spec.ports, [1, 443]) && !sets.equivalent(spec.ports, [80])",
  "string(base64.decode(data.key)) == 'hi' && base64.encode(b'hi') == data.key",
  "timestamp(status.since) + duration('1h') > timestamp(status.since) && timestamp(status.since).getFullYear() == 2025",
  "type(spec.replicas) == int && (has(spec.nope) ? spec.nope : 1) == 1 && size(status.conditions) == 2",
  "// a comment\nstatus.many.all(n, n >= 0) // and another",
])("%s holds, and its negation does not", (text) => {
  expect(compileExpression(text)(object)).toBe(true);
  expect(compileExpression(`!(${text}\n)`)(object)).toBe(false);
});

test.each([
  ["nested loops", "status.many.all(a, status.many.all(b, status.many.all(c, true)))"],
  [
    "loops whose errors are swallowed",
    "status.many.exists(a, status.many.exists(b, status.many.exists(c, false))) || true",
  ],
  ["a list that doubles", `[[1]]${".map(a, a + a)".repeat(40)}.size() > 0`],
  ["a string that doubles", `['a']${".map(a, a + a)".repeat(40)}.size() > 0`],
  ["a tree that doubles", `[dyn(1)]${".map(a, dyn([a, a]))".repeat(40)}.all(a, a == a)`],
  ["a replacement that squares", "status.long.replace('a', status.long).size() > 0"],
  ["a product of sets", "sets.equivalent(status.many, status.many)"],
  ["a large pattern", "status.long.matches('(a?){1000}(b?){1000}c')"],
  ["time zones in a loop", "status.many.all(a, timestamp(status.since).getHours('Asia/Tokyo') > 0)"],
])("%s runs out of steps", (_, text) => {
  expect(() => compileExpression(text)(object)).toThrow("more than 1000000 steps");
});

test.each([
  ["status.ready ==", /Unexpected token/],
  ["status.name.beginsWith('a')", /beginsWith/],
  ["sets.union([1], [2])", /'sets\.union/],
  ["status.name.matches('(?=a)')", /regexp/],
  ["size(status.conditions)", /it gives int/],
])("%s does not compile", (text, cause) => {
  expect(() => compileExpression(text)).toThrow(cause);
});

test.each([
  ["status.phase == 'Ready'", /No such key: phase/],
  ["status.ready", /neither true nor false/],
  ["duration(status.long) > duration('1s')", /invalid duration/],
])("%s cannot be evaluated", (text, cause) => {
  expect(() => compileExpression(text)(object)).toThrow(cause);
});
