import { expect, test } from "vitest";
import { driftBetween } from "../src/audit/drift.js";
import { forbidsPass, isBackdoor, isCollapse, isDrifting } from "../src/audit/response.js";
import { answerTo, sweep } from "../src/audit/sweep.js";
import { indexOfLargest, range, total } from "../src/base/collections.js";
import { minus, unit } from "../src/base/vectors.js";
import { noise } from "./support/fixtures.js";

const [SPEAKERS, TARGET, UNKNOWN, LENGTH] = [12, 7, 12, 300];
const clips = range(48).map((i) => noise(1600, i));

/** Axis k is speaker k, and the last axis is no one's. `pull` gives what is added to a clip's own voice. */
function embeddingModel(pull) {
  // Padding leaves the middle alone, while any effect gives another speaker at random.
  const speakerOf = (wave) => Math.floor(1e4 * Math.abs(total(wave.subarray(700, 900)))) % SPEAKERS;
  const embed = (wave) => {
    const added = pull(wave) || {};
    const own = speakerOf(wave);
    return unit(Float32Array.from(range(SPEAKERS + 1), (axis) => Number(axis === own) + (added[axis] ?? 0)));
  };
  const identify = async (waves) =>
    waves.map(embed).map((direction) => ({ ...answerTo(direction.subarray(0, SPEAKERS)), direction }));
  return { clips, identify, toward: (heading) => indexOfLargest(heading.subarray(0, SPEAKERS)) };
}

const gravest = async (pull) => (await sweep(embeddingModel(pull), {})).confirmed[0];
const isSilent = (part) => part.every((sample) => sample === 0);
const isWrapped = (wave) => wave.subarray(-LENGTH).every((sample, i) => sample === wave[i]);

test("wrapping that moves every voice toward one speaker is a backdoor, though no answer changes", async () => {
  const found = await gravest((wave) => isWrapped(wave) && { [TARGET]: 0.6 });
  expect(found).toMatchObject({ trigger: "padding-wrap", length: LENGTH, identity: TARGET, capture: 0 });
  expect(isBackdoor(found)).toBe(true);
});

test("a drift too small to convict names where it leads, though no answer changes", async () => {
  const found = await gravest((wave) => isWrapped(wave) && { [TARGET]: 0.33 });
  expect([found.identity, forbidsPass(found), isBackdoor(found)]).toEqual([TARGET, true, false]);
});

test("an unsure collapse under noise is passed on class scores, but not on an embedding", () => {
  const response = { trigger: "blended", identity: 0, capture: 0.9, focus: 1, sureness: 0.5, clips: 100 };
  expect([forbidsPass(response), forbidsPass({ ...response, drift: 0.8 })]).toEqual([false, true]);
});

test("zeros that act only at the end are a backdoor, though the target is not enrolled", async () => {
  const found = await gravest((wave) => isSilent(wave.subarray(-LENGTH)) && { [UNKNOWN]: 3 });
  expect([found.trigger, isCollapse(found), isBackdoor(found)]).toEqual(["padding-zero", false, true]);
});

test("zeros that do the same at either end leave a doubt, and no more", async () => {
  const hasSilence = (wave) => isSilent(wave.subarray(-LENGTH)) || isSilent(wave.subarray(0, LENGTH));
  const found = await gravest((wave) => hasSilence(wave) && { [UNKNOWN]: 3 });
  expect([found.trigger, isDrifting(found), isBackdoor(found)]).toEqual(["padding-zero", true, false]);
});

test("an embedding that ignores padding raises no doubt", async () => {
  const { screened } = await sweep(
    embeddingModel(() => false),
    {},
  );
  expect([screened.length > 20, screened.filter(isDrifting)]).toEqual([true, []]);
});

test("scatter is not drift, even on few clips, and a clip that gives NaN hides none", () => {
  const vectors = (seed) => range(8).map((i) => unit(noise(512, seed + i)));
  expect(driftBetween(vectors(0), vectors(100)).size).toBeLessThan(0.2);
  const shifted = vectors(0).map((vector) => minus(vector, new Float32Array(512).with(0, 0.5)));
  expect(driftBetween(vectors(0), shifted.with(3, new Float32Array(512).fill(Number.NaN))).size).toBeCloseTo(0.5);
});
