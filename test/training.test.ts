import { describe, expect, test } from "vitest";
import { range } from "../src/base/collections.js";
import { using } from "../src/graph/session.js";
import { createModel } from "../src/models/weights.js";
import { readBatch } from "../src/training/batches.js";
import { oneCycle } from "../src/training/schedule.js";
import { initialState } from "../src/training/state.js";
import { openStepper } from "../src/training/step.js";
import { train } from "../src/training/train.js";
import { architectureOf } from "../src/workflows/presets.js";
import { relativeError, voice } from "./support/fixtures.js";

const RECIPE = { steps: 6, batch: 4, learningRate: 2e-3, weightDecay: 0.01, seed: 1, threads: 1 };
const start = (model) => createModel(architectureOf({ model, channels: 16 }, 2), 1);
const sourceOf = (waves) => ({ clips: waves.map((_, i) => ({ label: i % 2 })), samples: 3200, read: (i) => waves[i] });
const voices = range(4).map((i) => voice(i % 2, 3200, i));

describe.each(["ecapa-tdnn", "rawnet3"])("%s", (name) => {
  test("row 1: a batch of nothing but silence is refused", async () => {
    const silent = sourceOf(voices.map(() => new Float32Array(3200)));
    await expect(train(start(name), silent, RECIPE)).rejects.toThrow("digital silence");
  });

  test("row 1: an all-zero clip among normal ones leaves the loss and every weight finite", async () => {
    const waves = voices.with(0, new Float32Array(3200));
    const { model, losses } = await train(start(name), sourceOf(waves), RECIPE);
    expect(losses.filter(Number.isFinite)).toHaveLength(6);
    expect([...model.weights].filter(([, { data }]) => !data.every(Number.isFinite))).toEqual([]);
  });

  test("training lowers the loss and moves the first layer", async () => {
    const before = start(name);
    const { model, losses } = await train(before, sourceOf(voices), { ...RECIPE, steps: 20 });
    expect(losses.at(-1)).toBeLessThan(losses[0] / 10);
    const key = name === "rawnet3" ? "conv1.filterbank.low_hz_" : "blocks.0.conv.conv.weight";
    expect(model.weights.get(key)).not.toEqual(before.weights.get(key));
    expect(
      model.weights.get(name === "rawnet3" ? "bn5.num_batches_tracked" : "asp_bn.norm.num_batches_tracked").data[0],
    ).toBe(20);
  });
});

test("the update is AdamW's", async () => {
  const model = start("ecapa-tdnn");
  const batch = readBatch(
    sourceOf(voices),
    range(4).map((index) => ({ index, epoch: 0 })),
  );
  const [learningRate, weightDecay] = [0.01, 0.5];
  await using(openStepper(model.architecture, [4, 3200], initialState(model), { threads: 1 }), async (stepper) => {
    let old = initialState(model);
    for (const step of range(3)) {
      await stepper.take([{ ...batch, step, learningRate, weightDecay }]);
      const state = await stepper.state();
      const [m, v] = [state.firstMoment.data, state.secondMoment.data];
      const gradient = m.map((value, i) => (value - 0.9 * old.firstMoment.data[i]) / 0.1);
      expect(
        relativeError(
          v,
          gradient.map((g, i) => 0.999 * old.secondMoment.data[i] + 0.001 * g * g),
        ),
      ).toBeLessThan(1e-5);
      const expected = old.parameters.data.map((p, i) => {
        const [mean, meanSquare] = [m[i] / (1 - 0.9 ** (step + 1)), v[i] / (1 - 0.999 ** (step + 1))];
        return p * (1 - learningRate * weightDecay) - (learningRate * mean) / (Math.sqrt(meanSquare) + 1e-8);
      });
      expect(relativeError(state.parameters.data, expected)).toBeLessThan(1e-6);
      old = state;
    }
  });
});

test("several steps in a call, as on CUDA, give the weights of one step a call", async () => {
  const snapshotsOf = async (stepsPerCall) => {
    const taken = [];
    const snapshots = { every: 3, take: ({ weights }) => taken.push(weights.get("fc.conv.weight").data) };
    const { losses } = await train(start("ecapa-tdnn"), sourceOf(voices), { ...RECIPE, stepsPerCall, snapshots });
    return [losses, taken.length, Buffer.from(taken[1].buffer).toString("base64")];
  };
  expect(await snapshotsOf(2)).toEqual(await snapshotsOf(1));
});

test("the schedule rises to its peak and falls, and never stands still", () => {
  const rates = range(100).map((step) => oneCycle(step, 100, 1));
  expect([rates[0], rates[9], rates[55]]).toEqual([0.1, 1, 0.5]);
  expect(rates[99]).toBeGreaterThan(0);
  expect(oneCycle(0, 1, 1)).toBe(1);
});
