import { expect, test } from "vitest";
import { hashPort } from "../../tools/worktrunk/hash-port.ts";

test("a branch's port is the one that worktrunk gives it", () => {
  const ports = {
    ...{ main: 12107, "feature-api": 10703, "fix-auth": 16460, "fix-typos": 14301, "feature-a": 11521 },
    ...{
      "feature-b": 14072,
      "feature-c": 14303,
      "supabase-api-main": 14260,
      "": 11119,
      1234567: 12212,
      "기능/é": 18755,
    },
  };
  expect(Object.keys(ports).map(hashPort)).toEqual(Object.values(ports));
});
