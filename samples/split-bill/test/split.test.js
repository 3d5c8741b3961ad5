import assert from "node:assert/strict";
import { test } from "node:test";
import { split, withTip } from "../src/split.js";

test("adds a tip", () => {
  assert.equal(withTip(4250, 15), 4888);
});

test("splits an even bill evenly", () => {
  assert.deepEqual(split(9000, 3), [3000, 3000, 3000]);
});

test("loses no cent when the bill does not divide", () => {
  assert.deepEqual(split(10000, 3), [3334, 3333, 3333]);
});

test("refuses a bill with nobody to pay it", () => {
  assert.throws(() => split(100, 0), RangeError);
});
