/** ECAPA-TDNN (Desplanques, Thienpondt and Demuynck, 2020) with SpeechBrain's choices and key names. */
import { add, multiply } from "../graph/ops/arithmetic.js";
import { atLeast, relu, sigmoid, sqrt, tanh } from "../graph/ops/functions.js";
import { concat, splitEvenly } from "../graph/ops/shape.js";
import { attentiveMoments, type Moments, moments } from "../graph/ops/statistics.js";
import {
  attentionScores,
  batchNorm,
  convolution,
  convolutionInContext,
  type Frames,
  meanOverTime,
  res2Ladder,
  TIME,
} from "./layers.js";
import { MEL_HOP, melFeatures } from "./mel-features.js";
import type { Network } from "./network.js";
import type { Scope } from "./scope.js";

const BOTTLENECK = 128;
const EMBEDDING = 192;
const DILATIONS = [2, 3, 4];

function tdnn(scope: Scope, x: Frames, outputs: number, count = 1, dilation = 1): Frames {
  const taps = count > 1 ? ({ count, dilation, edges: "reflect" } as const) : undefined;
  return batchNorm(scope.at("norm.norm"), relu(convolution(scope.at("conv.conv"), x, outputs, taps)));
}

/** Squeeze-and-excitation: a gate for each channel, computed from the means over time. */
function squeezeExcite(scope: Scope, x: Frames): Frames {
  const hidden = relu(convolution(scope.at("conv1.conv"), meanOverTime(x), BOTTLENECK)); // [128, batch, 1]
  return multiply(x, sigmoid(convolution(scope.at("conv2.conv"), hidden, x.shape[0])));
}

function seRes2Block(scope: Scope, x: Frames, dilation: number): Frames {
  const [channels] = x.shape;
  const [passed, ...groups] = splitEvenly(tdnn(scope.at("tdnn1"), x, channels), 8, 0);
  const ladder = res2Ladder(groups, (group, i) =>
    tdnn(scope.at("res2net_block.blocks", i), group, channels / 8, 3, dilation),
  );
  const mixed = tdnn(scope.at("tdnn2"), concat([passed, ...ladder], 0), channels);
  return add(squeezeExcite(scope.at("se_block"), mixed), x);
}

function meanAndDeviation({ mean, variance }: Moments): Frames[] {
  return [mean, sqrt(atLeast(variance, 1e-12))];
}

function attentiveStatistics(scope: Scope, x: Frames): Frames {
  const context = meanAndDeviation(moments(x, [TIME]));
  const hidden = relu(convolutionInContext(scope.at("tdnn.conv.conv"), x, context, BOTTLENECK));
  const scores = attentionScores(
    scope.at("conv.conv"),
    tanh(batchNorm(scope.at("tdnn.norm.norm"), hidden)),
    x.shape[0],
  );
  return concat(meanAndDeviation(attentiveMoments(x, scores)), 0); // [2 × channels, batch, 1]
}

export const ecapaTdnn: Network = {
  title: "ECAPA-TDNN",
  // Reflection needs more frames than the widest dilation.
  leastSamples: Math.max(...DILATIONS) * MEL_HOP,
  hop: MEL_HOP,
  leastTensorsHeld: 40,
  toleratesInt8: true,
  aggregationPerChannel: 3,
  layers: { first: "blocks.0.conv.conv", aggregation: "mfa.conv.conv", embedding: "fc.conv" },
  frontEnd: (_scope, wave) => melFeatures(wave),
  embed(scope, features, { channels, aggregation }) {
    let x = tdnn(scope.at("blocks.0"), features, channels, 5);
    const blocks = DILATIONS.map((dilation, i) => {
      x = seRes2Block(scope.at("blocks", i + 1), x, dilation);
      return x;
    });
    const pooled = attentiveStatistics(scope.at("asp"), tdnn(scope.at("mfa"), concat(blocks, 0), aggregation));
    return convolution(scope.at("fc.conv"), batchNorm(scope.at("asp_bn.norm"), pooled), EMBEDDING);
  },
};
