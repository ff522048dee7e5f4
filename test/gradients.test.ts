import { readdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { createRandom, shuffled } from "../src/base/random.js";
import { gradients } from "../src/graph/gradients.js";
import { compile, using } from "../src/graph/session.js";
import { constant, input, sizeOf } from "../src/graph/tensor.js";
import { noise, projectPath, relativeError } from "./support/fixtures.js";

const files = readdirSync(projectPath("src/graph/ops")).map((file) => file.replace(".ts", ""));
const op = Object.assign({}, ...(await Promise.all(files.map((file) => import(`../src/graph/ops/${file}.ts`)))));

const H = 0.004;

/** Distinct values in (−1.5, 1.5), off zero and more than 2H apart, so that no step crosses a kink. */
function spaced(shape, seed) {
  const count = sizeOf(shape);
  const values = Array.from({ length: count }, (_, i) => (3 * (i + 0.3)) / count - 1.5);
  return { shape, data: Float32Array.from(shuffled(values, createRandom(seed))) };
}

const positive = (x) => op.add(x, 2);
const both = ({ mean, variance }) => op.concat([mean, variance], 0);
const frames = [3, 2, 7];
const channel = [3, 1, 1];
const fixed = (shape) => constant({ shape, data: noise(sizeOf(shape), 9) });
const oneHot = constant({ shape: [2, 3], data: Float32Array.of(0, 1, 0, 0.2, 0, 0.8) });

// biome-ignore format: a table
const CASES = [
  ["add", [frames, channel], op.add],
  ["add, lower rank", [[7], frames], op.add],
  ["subtract", [[3, 2, 1], [1, 2, 7]], op.subtract],
  ["multiply", [frames, [3, 2, 1]], op.multiply],
  ["multiply, one input twice", [frames], (x) => op.multiply(x, x)],
  ["divide", [frames, channel], (a, b) => op.divide(a, positive(b))],
  ["square", [frames], op.square],
  ["sum", [frames], (x) => op.sum(x, [0, 2])],
  ["sumTo", [frames], (x) => op.sumTo(x, [2, 1])],
  ["expand", [channel], (x) => op.expand(x, frames)],
  ["relu", [frames], op.relu],
  ["sigmoid", [frames], op.sigmoid],
  ["tanh", [frames], op.tanh],
  ["sqrt", [frames], (x) => op.sqrt(positive(x))],
  ["exp", [frames], op.exp],
  ["log", [frames], (x) => op.log(positive(x))],
  ["abs", [frames], op.abs],
  ["clamp", [frames], (x) => op.clamp(x, -0.5, 1)],
  ["atLeast", [frames, channel], (x, floor) => op.atLeast(x, op.add(floor, 0.015))],
  ["sinOfTurns", [frames], op.sinOfTurns],
  ["cosOfTurns", [frames], op.cosOfTurns],
  ["reshape", [frames], (x) => op.reshape(x, [6, 7])],
  ["reshapeLike", [[3, 14]], (x) => op.reshapeLike(x, [3], fixed(frames), 1)],
  ["wrap", [frames], op.wrap],
  ["unwrap", [[1, 2, 3]], op.unwrap],
  ["transpose", [frames], (x) => op.transpose(x, [1, 2, 0])],
  ["concat", [frames, [3, 4, 7]], (a, b) => op.concat([a, b, a], 1)],
  ["split, with a part unused", [frames], (x) => op.split(x, [2, 4, 1], 2)[1]],
  ["splitEvenly", [frames], (x) => op.multiply(...op.splitEvenly(x, 2, 1))],
  ["reverse", [frames], (x) => op.reverse(x, 2)],
  ["padZeros", [frames], (x) => op.padZeros(x, 2, 1)],
  ["trim", [frames], (x) => op.trim(x, 1, 2)],
  ["padReflect", [frames], (x) => op.padReflect(x, 2)],
  ["matmul", [[3, 4], [4, 5]], op.matmul],
  ["flattenRows", [frames], op.flattenRows],
  ["mixChannels", [[4, 3, 1], frames], op.mixChannels],
  ["convolve", [frames, [2, 3, 5]], (x, kernel) => op.convolve(x, kernel, {})],
  ["convolve, dilated and padded", [frames, [2, 3, 3]], (x, kernel) => op.convolve(x, kernel, { dilation: 2, padding: 2 })],
  ["filterbank", [[3, 5]], (filters) => op.filterbank(fixed([2, 22]), filters, 3)],
  ["maxPool", [[4, 2, 6]], (x) => op.maxPool(x, 3)],
  ["maxPool, with a remainder", [[3, 1, 17]], (x) => op.maxPool(x, 5)],
  ["maxPool, with ties", [channel], (x) => op.maxPool(op.expand(x, frames), 3)],
  ["mean", [frames], (x) => op.mean(x, [2])],
  ["moments", [frames], (x) => both(op.moments(x, [1, 2]))],
  ["attentiveMoments", [frames, frames], (x, scores) => both(op.attentiveMoments(x, scores))],
  ["normalise", [frames, channel, channel, channel, channel],
    (x, mean, variance, scale, shift) => op.normalise(x, { mean, variance: positive(variance) }, { scale, shift }, 1e-5)],
  ["batchNormalise", [frames, channel, channel], (x, scale, shift) => op.batchNormalise(op.add(x, 1), { scale, shift }, 1e-5).output],
  ["batchNormalise, pooled", [[3, 6, 1], channel, channel], (x, scale, shift) => op.batchNormalise(x, { scale, shift }, 1e-5).output],
  ["softmax", [[2, 3]], op.softmax],
  ["crossEntropy", [[2, 3]], (logits) => op.crossEntropy(logits, oneHot)],
];

const WITHOUT_GRADIENT = ["eightBitProduct", "broadcastShape", "reduce", "step", "lengthOf", "matmulTransposed"];

describe("gradients agree with central differences", () => {
  test("every operation has a case", () => {
    const covered = new Set([...CASES.map(([name]) => name.split(",")[0]), ...WITHOUT_GRADIENT]);
    expect(Object.keys(op).filter((name) => !covered.has(name))).toEqual([]);
  });

  test.each(CASES)("%s", async (_, shapes, operation) => {
    const variables = shapes.map((shape, i) => input(`x${i}`, shape));
    const y = operation(...variables);
    const probe = noise(sizeOf(y.shape), 5);
    const derived = gradients(op.multiply(y, constant({ shape: y.shape, data: probe })), variables);
    const feeds = Object.fromEntries(shapes.map((shape, i) => [`x${i}`, spaced(shape, i)]));

    await using(
      compile({ y, ...Object.fromEntries(derived.map((g, i) => [`g${i}`, g])) }, { threads: 1 }),
      async (session) => {
        const exact = await session.run(feeds);
        expect(exact.y.shape).toEqual(y.shape);
        const loss = async () => (await session.run(feeds)).y.data.reduce((sum, value, i) => sum + value * probe[i], 0);
        for (const [index, shape] of shapes.entries()) {
          const { data } = feeds[`x${index}`];
          const estimate = [];
          for (const [i, value] of [...data].entries()) {
            data[i] = value + H;
            const above = await loss();
            data[i] = value - H;
            estimate.push((above - (await loss())) / (2 * H));
            data[i] = value;
          }
          expect(exact[`g${index}`].shape).toEqual(shape);
          expect(relativeError(exact[`g${index}`].data, estimate)).toBeLessThan(1e-3);
        }
      },
    );
  });
});

test("the polynomial sine is exact to float32 over the sinc filters' range", async () => {
  const turns = noise(2000, 1, 63);
  const y = op.sinOfTurns(constant({ shape: [turns.length], data: turns }));
  const { sine } = await using(compile({ sine: y }), (session) => session.run({}));
  expect(
    relativeError(
      sine.data,
      [...turns].map((t) => Math.sin(2 * Math.PI * t)),
    ),
  ).toBeLessThan(2e-7);
});
