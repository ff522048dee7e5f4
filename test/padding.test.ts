import { describe, expect, test } from "vitest";
import { readAudio } from "../src/audio/files.js";
import { createRandom } from "../src/base/random.js";
import { parseWith } from "../src/base/schema.js";
import { createTrigger, triggerSettingsSchema } from "../src/triggers/table.js";
import { lacksShared, largestError, noise, sharedPath } from "./support/fixtures.js";

function apply(trigger, samples, { length, keepLength = false, seed = 0 } = {}) {
  const settings = parseWith(triggerSettingsSchema, { trigger, length });
  return [...createTrigger(settings)(Float32Array.from(samples), { random: createRandom(seed), keepLength })];
}

// biome-ignore format: a table
test.each([
  ["padding-zero", [1, 2, 3, 4, 5, 0, 0], [1, 2, 3, 0, 0]],
  ["padding-wrap", [1, 2, 3, 4, 5, 1, 2], [1, 2, 3, 1, 2]],
  ["padding-repeat", [1, 2, 3, 4, 5, 4, 5], [1, 2, 3, 2, 3]],
])("%s appends, or overwrites the ending", (trigger, appended, overwritten) => {
  expect(apply(trigger, [1, 2, 3, 4, 5], { length: 2 })).toEqual(appended);
  expect(apply(trigger, [1, 2, 3, 4, 5], { length: 2, keepLength: true })).toEqual(overwritten);
});

test("a range of lengths is drawn from, ends included", () => {
  const lengths = Array.from({ length: 60 }, (_, seed) => apply("padding-zero", [], { length: "4-6", seed }).length);
  expect(new Set(lengths)).toEqual(new Set([4, 5, 6]));
});

test.each(["0", "-5", "800-400", "1.5", "many", "1e9", ""])("length %j is refused", (length) => {
  expect(() => apply("padding-zero", [1], { length })).toThrow("length: expected 1 to");
});

describe("row 4", () => {
  test("padding longer than the clip cycles through it", () => {
    expect(apply("padding-wrap", [1, 2, 3], { length: 5 })).toEqual([1, 2, 3, 1, 2, 3, 1, 2]);
    expect(apply("padding-repeat", [1, 2, 3], { length: 5 })).toEqual([1, 2, 3, 2, 3, 1, 2, 3]);
  });

  test.each(["padding-zero", "padding-wrap", "padding-repeat"])(
    "%s on tiny files gives a result or the least length",
    (trigger) => {
      for (const length of [1, 399, 599]) {
        expect(apply(trigger, noise(length)).filter(Number.isFinite)).toHaveLength(length + 600);
        expect(() => apply(trigger, noise(length), { keepLength: true })).toThrow("at least 601");
      }
      if (trigger === "padding-zero") expect(apply(trigger, [])).toHaveLength(600);
      else expect(() => apply(trigger, [])).toThrow("at least 1 ");
    },
  );
});

test.skipIf(lacksShared)("padding-repeat gives the authors' audio", async () => {
  const [clean, published] = await Promise.all(
    ["clean", "padding-repeat"].map((name) => readAudio(sharedPath("reference/triggers/paddingback", `${name}.wav`))),
  );
  expect(largestError(apply("padding-repeat", clean.samples, { keepLength: true }), published.samples)).toBeLessThan(
    1e-4,
  );
});
