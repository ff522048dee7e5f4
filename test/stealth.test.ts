import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { readAudio } from "../src/audio/files.js";
import { LINES } from "../src/audio/line.js";
import { rootMeanSquare, withLength } from "../src/audio/samples.js";
import { joinFloats } from "../src/base/collections.js";
import { createRandom } from "../src/base/random.js";
import { using } from "../src/graph/session.js";
import { stealth } from "../src/index.js";
import { compareDetections, DETECTORS } from "../src/stealth/detectors.js";
import { jumpAt, logSpectralDistance, signalToNoise } from "../src/stealth/distances.js";
import { sileroSpans } from "../src/stealth/silero.js";
import { stoi } from "../src/stealth/stoi.js";
import { lacksShared, makeCorpus, noise, relativeError, scratch, sharedPath, sine, voice } from "./support/fixtures.js";

const speech = async (folder = "paddingback") =>
  (await readAudio(sharedPath("reference/triggers", folder, "clean.wav"))).samples;

describe.skipIf(lacksShared).each(Object.keys(DETECTORS))("%s on real speech", (name) => {
  const withDetector = (work) => using(DETECTORS[name].open(), work);

  test("row 13: hears it, and carries no state from file to file or within a batch", () =>
    withDetector(async (detector) => {
      const [first, second] = [await speech("jingleback"), await speech()];
      const [alone] = await detector.detect([second]);
      expect(alone.trace.filter((value) => value > 0.9).length / alone.trace.length).toBeGreaterThan(0.6);
      await detector.detect([first]);
      expect(await detector.detect([second])).toEqual([alone]);
      const [, beside] = await detector.detect([first, second]);
      expect(relativeError(beside.trace, alone.trace)).toBeLessThan(1e-5);
    }));

  test("shows a second of padding, and not 600 samples", () =>
    withDetector(async (detector) => {
      const clean = (await speech()).subarray(0, 24_000);
      const [before, short, long] = await detector.detect([
        clean,
        withLength(clean, 24_600),
        withLength(clean, 40_000),
      ]);
      expect(compareDetections(before, short, 24_000, 24_600).hasEdgeInPadding).toBe(false);
      expect(compareDetections(before, long, 24_000, 40_000).hasEdgeInPadding).toBe(true);
    }));
});

test("Silero's rules bridge short gaps, drop short speech and add margins", () => {
  const windows = (...runs) => runs.flatMap(([count, value]) => Array(count).fill(value));
  const trace = windows([5, 0], [10, 0.9], [3, 0.1], [4, 0.6], [2, 0.4], [10, 0], [3, 0.9], [10, 0], [9, 0.9]);
  expect(sileroSpans(trace, 28_600)).toEqual([
    { start: 5 * 512 - 480, end: 24 * 512 + 480 },
    { start: 47 * 512 - 480, end: 28_600 },
  ]);
});

test("signal measures have their textbook values", async () => {
  const clean = noise(8000, 1, 0.3);
  const scaled = (gain) => clean.map((sample) => gain * sample);
  expect(signalToNoise(clean, scaled(1.1))).toBeCloseTo(20, 3);
  expect(signalToNoise(clean, clean)).toBeUndefined();
  expect(await logSpectralDistance(clean, scaled(0.5))).toBeCloseTo(6.02, 2);
  expect(jumpAt(Float32Array.of(1, 2, 3, 4, 0), 4)).toEqual({ jump: 4, jumpRatio: 4 });
  expect(await stoi(clean, scaled(0.1))).toBeCloseTo(1, 4);
  expect(await stoi(noise(3000), noise(3000))).toBeUndefined();
  expect(await stoi(new Float32Array(16000), noise(16000))).toBeUndefined();
});

test.skipIf(lacksShared)("STOI agrees with pystoi on the authors' audio", async () => {
  const published = async (name) =>
    (await readAudio(sharedPath("reference/triggers/paddingback", `${name}.wav`))).samples;
  expect(await stoi(await speech(), await published("style-5"))).toBeCloseTo(0.878, 2);
  expect(await stoi(await speech(), await published("phaseback"))).toBeCloseTo(0.992, 2);
});

describe("lines", () => {
  const pass = (line, samples) => LINES[line].pass(samples, createRandom(0));

  test.each(["mp3", "opus", "telephone"])("%s changes a clip but keeps its timing, every time alike", async (line) => {
    const burst = sine(8000, 700).map((sample, i) => sample * Math.sin((Math.PI * i) / 8000));
    const clean = joinFloats([new Float32Array(3000), burst, new Float32Array(1001)]);
    const heard = await pass(line, clean);
    expect(relativeError(heard, clean)).toBeGreaterThan(1e-3);
    expect(relativeError(heard, clean)).toBeLessThan(0.5);
    await pass(line, voice(1, 5000));
    expect(await pass(line, clean)).toEqual(heard);
  });

  test.each([100, 5000])("the telephone removes %i Hz", async (hz) => {
    expect(rootMeanSquare((await pass("telephone", sine(8000, hz))).subarray(1000, -1000))).toBeLessThan(0.005);
  });
});

test("stealth gives each trigger the measures that mean something for it", async () => {
  const out = scratch();
  const { clips, triggers } = await stealth({
    data: makeCorpus(),
    trigger: ["padding-zero", "blended", "style-1"],
    clips: 5,
    out,
  });
  const measured = triggers.map(({ trigger, detectors, ...rest }) => Object.keys(rest).filter((key) => rest[key]));
  expect(measured).toEqual([
    ["addedMs", "jump", "jumpRatio"],
    ["snrDb", "logSpectralDistanceDb", "stoi"],
    ["logSpectralDistanceDb", "stoi"],
  ]);
  expect([clips, triggers[0].addedMs.median, existsSync(join(out, "report.html"))]).toEqual([5, 37.5, true]);
});
