import { describe, expect, test } from "vitest";
import { noise } from "./support/fixtures.js";
import { applied } from "./support/triggers.js";

const apply = async (trigger, samples, options) => [...(await applied(trigger, Float32Array.from(samples), options))];

// biome-ignore format: a table
test.each([
  ["padding-zero", [1, 2, 3, 4, 5, 0, 0], [1, 2, 3, 0, 0]],
  ["padding-wrap", [1, 2, 3, 4, 5, 1, 2], [1, 2, 3, 1, 2]],
  ["padding-repeat", [1, 2, 3, 4, 5, 4, 5], [1, 2, 3, 2, 3]],
])("%s appends, or overwrites the ending", async (trigger, appended, overwritten) => {
  expect(await apply(trigger, [1, 2, 3, 4, 5], { length: 2 })).toEqual(appended);
  expect(await apply(trigger, [1, 2, 3, 4, 5], { length: 2, keepLength: true })).toEqual(overwritten);
});

test("a range of lengths is drawn from, ends included", async () => {
  const lengths = await Promise.all(
    Array.from({ length: 60 }, async (_, seed) => (await apply("padding-zero", [], { length: "4-6", seed })).length),
  );
  expect(new Set(lengths)).toEqual(new Set([4, 5, 6]));
});

test.each(["0", "-5", "800-400", "1.5", "many", "1e9", ""])("length %j is refused", async (length) => {
  await expect(apply("padding-zero", [1], { length })).rejects.toThrow("length: expected 1 to");
});

describe("row 4", () => {
  test("padding longer than the clip cycles through it", async () => {
    expect(await apply("padding-wrap", [1, 2, 3], { length: 5 })).toEqual([1, 2, 3, 1, 2, 3, 1, 2]);
    expect(await apply("padding-repeat", [1, 2, 3], { length: 5 })).toEqual([1, 2, 3, 2, 3, 1, 2, 3]);
  });

  test.each(["padding-zero", "padding-wrap", "padding-repeat"])(
    "%s on tiny files gives a result or the least length",
    async (trigger) => {
      for (const length of [1, 399, 599]) {
        expect((await apply(trigger, noise(length))).filter(Number.isFinite)).toHaveLength(length + 600);
        await expect(apply(trigger, noise(length), { keepLength: true })).rejects.toThrow("at least 601");
      }
      if (trigger === "padding-zero") expect(await apply(trigger, [])).toHaveLength(600);
      else await expect(apply(trigger, [])).rejects.toThrow("at least 1 ");
    },
  );
});
