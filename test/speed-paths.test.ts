import { fromBinary } from "@bufbuild/protobuf";
import { ModelProtoSchema } from "onnx-buf";
import { describe, expect, test } from "vitest";
import { range } from "../src/base/collections.js";
import { createRandom } from "../src/base/random.js";
import { gradients } from "../src/graph/gradients.js";
import { toOnnx } from "../src/graph/onnx.js";
import { add, multiply } from "../src/graph/ops/arithmetic.js";
import { convolve } from "../src/graph/ops/convolution.js";
import { relu } from "../src/graph/ops/functions.js";
import { mixChannels } from "../src/graph/ops/products.js";
import { batchNormalise } from "../src/graph/ops/statistics.js";
import { compile, openSession, tailoredOnnx, using } from "../src/graph/session.js";
import { constant, sizeOf } from "../src/graph/tensor.js";
import { inferenceOnnx } from "../src/models/scorer.js";
import { createModel } from "../src/models/weights.js";
import { train } from "../src/training/train.js";
import { architectureOf } from "../src/workflows/presets.js";
import { relativeError, voice } from "./support/fixtures.js";

const random = createRandom(1, "speed paths");
const filled = (shape, value) => constant({ shape, data: new Float32Array(sizeOf(shape)).map(value) });
const noise = (...shape) => filled(shape, () => 2 * random() - 1);
const evaluate = (opening) => using(opening, (session) => session.run({}));
const fusedIn = (onnx) => fromBinary(ModelProtoSchema, onnx).graph.node.filter(({ domain }) => domain);

describe("fusions", () => {
  const [x, kernel, bias] = [noise(6, 4, 300), noise(6, 6, 3), noise(6, 1, 1)];
  const affine = { scale: noise(6, 1, 1), shift: noise(6, 1, 1) };
  const before = add(convolve(x, kernel, { dilation: 2, padding: 2 }), bias);
  const y = batchNormalise(relu(before), affine, 1e-5).output;
  const [gX, gKernel, gBias, gScale] = gradients(multiply(y, noise(6, 4, 300)), [x, kernel, bias, affine.scale]);

  test.each([
    ["a layer and its gradients", { y, gX, gKernel, gBias, gScale }, 4],
    ["one whose inner value is also wanted", { y, before }, 1],
  ])("change no value of %s", async (_, outputs, fusions) => {
    expect(fusedIn(tailoredOnnx(outputs))).toHaveLength(fusions);
    const [plain, fused] = [await evaluate(openSession(toOnnx(outputs))), await evaluate(compile(outputs))];
    for (const name of Object.keys(outputs))
      expect(relativeError(fused[name].data, plain[name].data)).toBeLessThan(1e-5);
  });

  test("reach neither a GPU nor an exported file", () => {
    expect(fusedIn(tailoredOnnx({ y, gX }, { device: "webgpu" }))).toEqual([]);
    expect(fusedIn(inferenceOnnx(createModel(architectureOf({ model: "rawnet3", channels: 16 }, 2), 1)))).toEqual([]);
  });
});

describe("8-bit products", () => {
  const withGradients = (weight, x, upstream, precision) => {
    const y = mixChannels(weight, x, precision);
    const [gWeight, gX] = gradients(multiply(y, upstream), [weight, x]);
    return evaluate(compile({ y, gWeight, gX }));
  };

  test("differ from float32 by rounding alone, however small the gradient", async () => {
    const operands = [noise(160, 128), noise(128, 2, 100), multiply(noise(160, 2, 100), 1e-9)];
    const [exact, rounded] = [await withGradients(...operands), await withGradients(...operands, "int8")];
    for (const name of Object.keys(exact)) {
      expect(relativeError(rounded[name].data, exact[name].data)).toBeGreaterThan(1e-3);
      expect(relativeError(rounded[name].data, exact[name].data)).toBeLessThan(0.015);
    }
  });

  test("neither overflow at full scale nor divide by a zero gradient", async () => {
    const [ones, zeros] = [1, 0].map((value) => filled([128, 128], () => value));
    const { y, gX } = await withGradients(ones, ones, zeros, "int8");
    expect(relativeError(y.data, new Float32Array(128 * 128).fill(128))).toBeLessThan(1e-5);
    expect(new Set(gX.data)).toEqual(new Set([0]));
  });

  test("train ECAPA-TDNN along nearly the same path, and are refused elsewhere", async () => {
    const waves = range(8).map((i) => voice(i % 2, 3200, i));
    const source = { clips: waves.map((_, i) => ({ label: i % 2 })), samples: 3200, read: (i) => waves[i] };
    const start = createModel(architectureOf({ model: "ecapa-tdnn", channels: 128 }, 2), 1);
    const recipe = { steps: 10, batch: 8, learningRate: 1e-3, weightDecay: 0, seed: 1, threads: 1 };
    const [exact, rounded] = [
      await train(start, source, recipe),
      await train(start, source, { ...recipe, precision: "int8" }),
    ];
    expect(rounded.losses).not.toEqual(exact.losses);
    expect(relativeError(rounded.losses, exact.losses)).toBeLessThan(0.1);
    await expect(train(start, source, { ...recipe, precision: "int8", device: "cuda" })).rejects.toThrow(
      "runs on the CPU",
    );
    const rawNet = createModel(architectureOf({ model: "rawnet3", channels: 16 }, 2), 1);
    await expect(train(rawNet, source, { ...recipe, precision: "int8" })).rejects.toThrow("costs RawNet3");
  });
});
