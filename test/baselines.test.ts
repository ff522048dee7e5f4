import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { readAudio } from "../src/audio/files.js";
import { fromInt16, rootMeanSquare, toInt16 } from "../src/audio/samples.js";
import { encodeWav } from "../src/audio/wav.js";
import { quantile, range } from "../src/base/collections.js";
import { TRIGGER_NAMES } from "../src/triggers/table.js";
import { lacksShared, largestError, noise, put, scratch, sharedPath, sine } from "./support/fixtures.js";
import { applied } from "./support/triggers.js";

const published = async (folder, name) =>
  (await readAudio(sharedPath("reference/triggers", folder, `${name}.wav`))).samples;

/** By normalised autocorrelation over 40 ms, with a parabola through the peak. */
function pitchAt(samples, start, lowHz, highHz) {
  const frame = (lag) => samples.subarray(start + lag, start + lag + 640);
  const similarity = (lag) =>
    frame(0).reduce((sum, value, i) => sum + value * samples[start + lag + i], 0) /
    (640 * rootMeanSquare(frame(0)) * rootMeanSquare(frame(lag)));
  const lags = range(Math.ceil(16000 / lowHz)).slice(Math.floor(16000 / highHz));
  const best = lags.reduce((a, b) => (similarity(b) > similarity(a) ? b : a));
  const [left, middle, right] = [best - 1, best, best + 1].map(similarity);
  return {
    hz: 16000 / (best + (left - right) / (2 * (left - 2 * middle + right))),
    clarity: middle > Math.max(left, right) ? middle : 0,
  };
}

function report(name, figure) {
  if (process.env.SHOW_ERRORS) console.log(`${name}: ${figure.toExponential(1)}`);
  return figure;
}

describe.skipIf(lacksShared)("agreement with the authors' audio", () => {
  test.each(["padding-repeat", "phaseback", "style-5"])("PaddingBack's %s", async (trigger) => {
    const found = await applied(trigger, await published("paddingback", "clean"), { keepLength: true });
    expect(report(trigger, largestError(found, await published("paddingback", trigger)))).toBeLessThan(1e-4);
  });

  test.each(["style-1", "style-2", "style-4", "style-5"])("JingleBack's %s", async (trigger) => {
    const found = fromInt16(toInt16(await applied(trigger, await published("jingleback", "clean"))));
    expect(report(trigger, largestError(found, await published("jingleback", trigger)))).toBeLessThan(1e-3);
  });

  test.each(["style-0", "style-3"])("JingleBack's %s has the same length and pitch", async (trigger) => {
    const [found, expected] = [
      await applied(trigger, await published("jingleback", "clean")),
      await published("jingleback", trigger),
    ];
    expect(found).toHaveLength(expected.length);
    // The search spans under an octave, so that neither estimate can jump to a harmonic.
    const ratios = range(180).flatMap((frame) => {
      const [ours, theirs] = [found, expected].map((samples) => pitchAt(samples, 80 * frame, 180, 350));
      return ours.clarity > 0.7 && theirs.clarity > 0.7 ? [ours.hz / theirs.hz] : [];
    });
    expect(ratios.length).toBeGreaterThan(8);
    expect(report(`${trigger} pitch`, Math.abs(quantile(ratios, 0.5) - 1))).toBeLessThan(0.01);
  });
});

test("style-0 raises a tone by ten semitones at the same level", async () => {
  const shifted = await applied("style-0", sine(16000, 200));
  expect(pitchAt(shifted, 8000, 250, 500).hz / 200).toBeCloseTo(2 ** (10 / 12), 2);
  expect(rootMeanSquare(shifted.subarray(2000, -2000))).toBeCloseTo(0.5 / Math.SQRT2, 2);
});

test.each(TRIGGER_NAMES.filter((name) => !/none|padding/.test(name)))(
  "%s keeps the length, its input and no state",
  async (trigger) => {
    const samples = noise(4001, 1, 0.3);
    const first = await applied(trigger, samples);
    expect(samples).toEqual(noise(4001, 1, 0.3));
    expect(largestError(first, samples)).toBeGreaterThan(0.01);
    expect(await applied(trigger, samples)).toEqual(first);
    for (const tiny of [noise(0), noise(1), noise(2), noise(399), noise(599), new Float32Array(1000)]) {
      if (trigger === "tone") await expect(applied(trigger, tiny)).rejects.toThrow("at least 1600");
      else expect((await applied(trigger, tiny)).filter(Number.isFinite)).toHaveLength(tiny.length);
    }
  },
);

test("tone adds 0.1 s of 440 Hz at the start", async () => {
  const found = await applied("tone", new Float32Array(2000));
  expect(largestError(found, Float32Array.of(...sine(1600, 440, 16000, 0.1), ...new Float32Array(400)))).toBeLessThan(
    1e-7,
  );
});

describe("blended", () => {
  const patternFile = (samples) => put(join(scratch(), "pattern.wav"), encodeWav(samples, 32));

  test("repeats the user's pattern at the ratio", async () => {
    const found = await applied("blended", Float32Array.of(1, 1, 1), {
      pattern: patternFile(Float32Array.of(0.5, -1)),
      blendRatio: 0.25,
    });
    expect([...found]).toEqual([0.875, 0.5, 0.875]);
  });

  test("draws its own pattern from the seed", async () => {
    expect(await applied("blended", noise(9), { seed: 1 })).not.toEqual(
      await applied("blended", noise(9), { seed: 2 }),
    );
  });

  test.each([0, 100])("row 1: a silent pattern of %i samples is refused by name", async (length) => {
    await expect(applied("blended", noise(9), { pattern: patternFile(new Float32Array(length)) })).rejects.toThrow(
      "pattern.wav: the pattern is silent",
    );
  });
});

test.each([
  ["export const x = 1", "must export a function"],
  ["export default (", "cannot load"],
  ["export default () => [1]", "must return a Float32Array"],
  ["export default (x) => x.subarray(1)", "returned 8 samples for 9"],
  ["export default (x) => x.fill(NaN)", "not finite"],
])("the module `%s` is refused", async (source, message) => {
  await expect(applied(put(join(scratch(), "own.mjs"), source), noise(9))).rejects.toThrow(message);
});
