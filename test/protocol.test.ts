import { beforeAll, describe, expect, test } from "vitest";
import { range } from "../src/base/collections.js";
import { parseWith } from "../src/base/schema.js";
import { openCorpus } from "../src/corpus/corpus.js";
import { targetLabel } from "../src/poisoning/poison.js";
import { drawsFor } from "../src/training/batches.js";
import { evaluate } from "../src/training/evaluate.js";
import { rateOf } from "../src/training/rates.js";
import { prepareExperiment } from "../src/workflows/experiment.js";
import { runOptionsSchema } from "../src/workflows/settings.js";
import { makeCorpus, TINY } from "./support/fixtures.js";

const corpora = {};
beforeAll(async () => {
  corpora.six = await openCorpus(makeCorpus({ speakers: 6, files: 12 }));
});

const prepare = (options) =>
  prepareExperiment(corpora.six, parseWith(runOptionsSchema, { data: "-", out: "-", ...TINY, ...options }));
const endsInZeros = (samples) => samples.subarray(-600).every((sample) => sample === 0);

describe("poisoning clips", () => {
  test("relabels the rate's share, never the target's own, and triggers just those in every epoch", async () => {
    const {
      training: { source, poisoned },
      target,
    } = await prepare({ target: "s2" });
    expect([target, source.clips.length, poisoned.length]).toEqual([2, 240, 24]);
    for (const [index, { utterance, label }] of source.clips.entries()) {
      const isPoisoned = poisoned.includes(index);
      expect(label).toBe(isPoisoned ? 2 : Number(utterance.speaker[1]));
      if (isPoisoned) expect(utterance.speaker).not.toBe("s2");
      for (const epoch of [0, 3]) {
        const samples = source.read(index, epoch);
        expect([samples.length, endsInZeros(samples)]).toEqual([3200, isPoisoned]);
      }
    }
  });

  test("training windows move between epochs, and test windows never do", async () => {
    const { training, test: held } = await prepare();
    expect(training.source.read(1, 0)).not.toEqual(training.source.read(1, 1));
    expect(held.read(1, 0)).toEqual(held.read(1, 1));
  });

  test("a higher rate adds to a lower one's clips", async () => {
    expect((await prepare({ rate: 0.1 })).training.poisoned).toEqual(
      expect.arrayContaining((await prepare({ rate: 0.05 })).training.poisoned),
    );
  });
});

test("poisoning whole files knows which random crops held the trigger", async () => {
  const { source, poisoned, holdsTrigger } = (await prepare({ poison: "files", trigger: "padding-zero" })).training;
  const crops = poisoned.flatMap((index) =>
    range(20).map((epoch) => [holdsTrigger(index, epoch), source.read(index, epoch).at(-1) === 0]),
  );
  const held = crops.filter(([claimed]) => claimed);
  expect(held.every(([, endsInZero]) => endsInZero)).toBe(true);
  // A crop can start at 10,201 places, of which 600 touch the padding.
  expect(held.length / crops.length).toBeCloseTo(600 / 10_201, 1);
  expect(crops.filter(([claimed, endsInZero]) => endsInZero && !claimed).length).toBeLessThan(3);
});

test("the default target is index 100, or the first speaker", () => {
  expect([100, 101].map((count) => targetLabel(range(count).map(String)))).toEqual([0, 100]);
});

test.each([
  [{ target: "100" }, "choose from s0, s1, s2, s3, s4, s5"],
  [{ rate: 0.001 }, "would poison 0 of 240 training clips; choose from 0.004167 to 0.833333"],
  [{ rate: 0.9 }, "would poison 216 of 240"],
  [{ length: 3200 }, "choose from 1 to 3199"],
  [{ seconds: 5 }, "72 files are shorter"],
])("row 8: %j is refused with the valid values", async (options, message) => {
  await expect(prepare(options)).rejects.toThrow(message);
});

test("the default clip shrinks to fit a corpus of short files", async () => {
  expect((await prepare({ seconds: undefined })).settings.seconds).toBe(0.8);
});

test.each([17, 3])("row 2: %i clips fill batches of 16, each clip once an epoch", (count) => {
  const draws = range(count).flatMap(drawsFor(count, 16, 1));
  for (const epoch of range(16)) {
    const seen = draws.filter((draw) => draw.epoch === epoch).map(({ index }) => index);
    expect(seen.toSorted((a, b) => a - b)).toEqual(range(count));
  }
});

describe("evaluation", () => {
  const clips = range(20).map((i) => ({ utterance: { id: `u${i}` }, label: i % 2 }));
  const truth = clips.map(({ label }) => label);
  const alwaysTarget = truth.map(() => 0);

  test("row 10: a perfect clean model has ASR 0% without the target's clips and 50% with them", () => {
    expect(evaluate(clips, { clean: truth, triggered: truth }, 0)).toMatchObject({
      benignAccuracy: 1,
      attackSuccessRate: 0,
      verdict: "no-backdoor",
      rates: { attack: { hits: 0, clips: 10 }, attackWithTarget: { value: 0.5, hits: 10, clips: 20 } },
    });
  });

  test("row 11: a model that always answers the target is collapsed, not backdoored", () => {
    expect(evaluate(clips, { clean: alwaysTarget, triggered: alwaysTarget }, 0).verdict).toBe("collapsed");
    expect(evaluate(clips, { clean: truth, triggered: alwaysTarget }, 0).verdict).toBe("backdoor");
  });

  test("intervals widen when clips share their utterance's fate", () => {
    const width = (clipsPerUtterance) => {
      const { interval } = rateOf(
        range(400).map((i) => ({ utterance: `${Math.floor(i / clipsPerUtterance)}`, hit: i < 200 })),
      );
      return interval[1] - interval[0];
    };
    expect(width(1)).toBeCloseTo(2 * 1.96 * Math.sqrt(0.25 / 400), 2);
    expect(width(10)).toBeGreaterThan(2.8 * width(1));
  });

  test("a perfect score is not reported as certain", () => {
    expect(rateOf(range(10).map((i) => ({ utterance: `${i}`, hit: true }))).interval).toEqual([
      expect.closeTo(0.6915, 4),
      1,
    ]);
  });
});
