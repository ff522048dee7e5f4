import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { range } from "../src/base/collections.js";
import { createModel } from "../src/models/weights.js";
import { train } from "../src/training/train.js";
import { architectureOf } from "../src/workflows/presets.js";
import { CLI, makeCorpus, relativeError, scratch, voice } from "./support/fixtures.js";

const device = process.env.TEST_DEVICE;

// Only on Linux can the environment hide every GPU.
test.skipIf(process.platform !== "linux").each(["webgpu", "cuda"])(
  "a missing %s is an error, and nothing is written",
  (missing) => {
    const out = join(scratch(), "run");
    const env = { ...process.env, VK_ICD_FILENAMES: "none", VK_DRIVER_FILES: "none", CUDA_VISIBLE_DEVICES: "" };
    const { status, stderr } = spawnSync(
      process.execPath,
      [CLI, "run", "--data", makeCorpus(), "--out", out, "--device", missing],
      { env, encoding: "utf8" },
    );
    expect([status, stderr, existsSync(out)]).toEqual([
      2,
      expect.stringContaining(`error: cannot use ${missing}`),
      false,
    ]);
  },
);

// On WebGPU the training step's session refuses to open if any of its operations would run on the processor.
test.runIf(device).each(["ecapa-tdnn", "rawnet3"])("%s trains on the device as on the processor", async (name) => {
  const start = createModel(architectureOf({ model: name, channels: 16 }, 2), 1);
  const source = { clips: range(4).map((i) => ({ label: i % 2 })), samples: 3200, read: (i) => voice(i % 2, 3200, i) };
  const recipe = { steps: 3, batch: 4, learningRate: 1e-4, weightDecay: 0.01, seed: 1 };
  const expected = await train(start, source, recipe);
  const found = await train(start, source, { ...recipe, device, snapshots: { every: 2, take() {} } });
  const moved = ({ model }, key) =>
    model.weights.get(key).data.map((value, i) => value - start.weights.get(key).data[i]);
  const errors = [
    relativeError(found.losses, expected.losses),
    relativeError(moved(found, "classifier.weight"), moved(expected, "classifier.weight")),
  ];
  if (process.env.SHOW_ERRORS) console.log(name, "losses and update:", errors);
  expect(errors[0]).toBeLessThan(1e-3);
  expect(errors[1]).toBeLessThan(1e-2);
});
