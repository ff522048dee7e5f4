/** RawNet3 (Jung et al., 2022) with its authors' released settings and key names. */
import { add, divide, multiply, subtract } from "../graph/ops/arithmetic.js";
import { clamp, relu, sigmoid, sqrt } from "../graph/ops/functions.js";
import { maxPool } from "../graph/ops/pooling.js";
import { mixChannels } from "../graph/ops/products.js";
import { concat, lengthOf, splitEvenly } from "../graph/ops/shape.js";
import { attentiveMoments, moments } from "../graph/ops/statistics.js";
import {
  attentionScores,
  batchNorm,
  batchNormWeights,
  convolution,
  convolutionInContext,
  type Frames,
  kernelOf,
  linear,
  meanOverTime,
  ones,
  perChannel,
  res2Ladder,
  TIME,
} from "./layers.js";
import type { Network } from "./network.js";
import type { Scope } from "./scope.js";
import { SINC_STRIDE, SINC_TAPS, sincFeatures } from "./sinc-features.js";

const BOTTLENECK = 128;
const EMBEDDING = 256;
const [FIRST_POOL, SECOND_POOL] = [5, 3];

/** α-feature map scaling: (x + α) times a gate computed from the means over time. */
function scaleFeatureMap(scope: Scope, x: Frames): Frames {
  const [channels] = x.shape;
  const gate = sigmoid(linear(scope.at("fc"), meanOverTime(x), channels));
  return multiply(add(x, perChannel(scope.parameter("alpha", [channels, 1], ones))), gate);
}

function bottle2neck(scope: Scope, x: Frames, channels: number, dilation: number, pool?: number): Frames {
  const widened = batchNorm(scope.at("bn1"), relu(convolution(scope.at("conv1"), x, channels)));
  const groups = splitEvenly(widened, 8, 0);
  const taps = { count: 3, dilation, edges: "zeros" } as const;
  const ladder = res2Ladder(groups.slice(0, 7), (group, i) =>
    batchNorm(scope.at("bns", i), relu(convolution(scope.at("convs", i), group, channels / 8, taps))),
  );
  const mixed = batchNorm(
    scope.at("bn3"),
    relu(convolution(scope.at("conv3"), concat([...ladder, groups[7]], 0), channels)),
  );
  const [inputs] = x.shape;
  const residual = inputs === channels ? x : mixChannels(kernelOf(scope.at("residual.0"), [channels, inputs, 1]), x);
  const joined = add(mixed, residual);
  return scaleFeatureMap(scope.at("afms"), pool ? maxPool(joined, pool) : joined);
}

const deviation = (variance: Frames): Frames => sqrt(clamp(variance, 1e-4, 1e4));

function attentiveStatistics(scope: Scope, x: Frames): Frames {
  const plain = moments(x, [TIME]);
  const frames = lengthOf(x, TIME);
  const context = [plain.mean, deviation(multiply(plain.variance, divide(frames, subtract(frames, 1))))];
  const hidden = batchNorm(scope.at(2), relu(convolutionInContext(scope.at(0), x, context, BOTTLENECK)));
  const { mean, variance } = attentiveMoments(x, attentionScores(scope.at(3), hidden, x.shape[0]));
  return concat([mean, deviation(variance)], 0); // [2 × channels, batch, 1]
}

export const rawNet3: Network = {
  title: "RawNet3",
  // The unbiased variance needs two frames after both pools.
  leastSamples: SINC_TAPS + SINC_STRIDE * (2 * FIRST_POOL * SECOND_POOL - 1),
  hop: SINC_STRIDE,
  leastTensorsHeld: 14,
  toleratesInt8: false,
  aggregationPerChannel: 1.5,
  layers: { first: "layer1.conv1", aggregation: "layer4", embedding: "fc6" },
  frontEnd: (scope, wave, { channels }) => sincFeatures(scope, wave, channels / 4),
  embed(scope, features, { channels, aggregation }) {
    batchNormWeights(scope.at("bn1"), channels / 4, false);
    batchNormWeights(scope.at("bn6"), EMBEDDING, false);
    const first = bottle2neck(scope.at("layer1"), features, channels, 2, FIRST_POOL);
    const second = bottle2neck(scope.at("layer2"), first, channels, 3, SECOND_POOL);
    const firstPooled = maxPool(first, SECOND_POOL);
    const third = bottle2neck(scope.at("layer3"), add(firstPooled, second), channels, 4);
    const merged = relu(convolution(scope.at("layer4"), concat([firstPooled, second, third], 0), aggregation));
    const pooled = attentiveStatistics(scope.at("attention"), merged);
    return linear(scope.at("fc6"), batchNorm(scope.at("bn5"), pooled), EMBEDDING);
  },
};
