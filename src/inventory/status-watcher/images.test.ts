import { expect, test } from "vitest";
import { imagesOf } from "./images.ts";

const pod = { containers: [{ name: "app", image: "app:1" }], initContainers: [{ name: "migrate", image: "db:2" }] };

test.each([
  ["Pod", pod],
  ["Deployment", { template: { spec: pod } }],
  ["CronJob", { jobTemplate: { spec: { template: { spec: pod } } } }],
])("finds the images of a %s", (_, spec) => {
  expect(imagesOf({ spec })).toEqual([
    ["app", "app:1"],
    ["migrate", "db:2"],
  ]);
});

test.each([{}, { spec: { template: "text", containers: 3 } }])("%j has none", (object) => {
  expect(imagesOf(object)).toBeUndefined();
});
