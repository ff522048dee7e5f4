/** Layers that both models share. They take and give frames: [channels, batch, time]. */
import { add, multiply } from "../graph/ops/arithmetic.js";
import { convolve } from "../graph/ops/convolution.js";
import { padReflect } from "../graph/ops/padding.js";
import { mixChannels } from "../graph/ops/products.js";
import { concat, reshape, split } from "../graph/ops/shape.js";
import { batchNormalise, mean, normalise } from "../graph/ops/statistics.js";
import type { Shape, Tensor } from "../graph/tensor.js";
import type { Initialiser, Scope } from "./scope.js";

/** [channels, batch, time]. One value per clip is a single frame. */
export type Frames = Tensor;

export const TIME = 2;
const NORM_EPSILON = 1e-5;
const NORM_MOMENTUM = 0.1;

export const zeros: Initialiser = () => 0;
export const ones: Initialiser = () => 1;

/** PyTorch's default for weights and biases. */
function fanInUniform(fanIn: number): Initialiser {
  return (random) => (2 * random() - 1) / Math.sqrt(fanIn);
}

export function perChannel(x: Tensor): Frames {
  return reshape(x, [x.shape[0], 1, 1]);
}

export function meanOverTime(x: Frames): Frames {
  return mean(x, [TIME]);
}

/** The weight [outputs, inputs] or [outputs, inputs, taps] of a linear layer or convolution. */
export function kernelOf(scope: Scope, shape: Shape): Tensor {
  return scope.parameter("weight", shape, fanInUniform(shape[1] * (shape[2] ?? 1)));
}

function kernelAndBias(scope: Scope, shape: Shape): [Tensor, Frames] {
  const kernel = kernelOf(scope, shape);
  return [kernel, perChannel(scope.parameter("bias", [shape[0]], fanInUniform(shape[1] * (shape[2] ?? 1))))];
}

export function linear(scope: Scope, x: Frames, outputs: number): Frames {
  const [kernel, bias] = kernelAndBias(scope, [outputs, x.shape[0]]);
  return add(mixChannels(kernel, x), bias);
}

export interface Taps {
  count: number;
  dilation: number;
  edges: "zeros" | "reflect";
}

/** A convolution with bias that keeps the length. It is 1×1 without `taps`. */
export function convolution(scope: Scope, x: Frames, outputs: number, taps?: Taps): Frames {
  const [kernel, bias] = kernelAndBias(scope, [outputs, x.shape[0], taps?.count ?? 1]);
  if (!taps) return add(mixChannels(kernel, x, scope.precision), bias);
  const { count, dilation, edges } = taps;
  const padding = (dilation * (count - 1)) / 2;
  const y =
    edges === "zeros"
      ? convolve(x, kernel, { dilation, padding })
      : convolve(padReflect(x, padding), kernel, { dilation });
  return add(y, bias);
}

/** A 1×1 convolution of x stacked on `context`. The context is constant over time, so it is multiplied once per clip. */
export function convolutionInContext(scope: Scope, x: Frames, context: readonly Frames[], outputs: number): Frames {
  const perClip = concat(context, 0);
  const sizes = [x.shape[0], perClip.shape[0]];
  const [kernel, bias] = kernelAndBias(scope, [outputs, sizes[0] + sizes[1], 1]);
  const [forFrames, forContext] = split(kernel, sizes, 1);
  return add(mixChannels(forFrames, x, scope.precision), add(mixChannels(forContext, perClip), bias));
}

/** A 1×1 convolution that feeds a softmax over time. That cancels its bias, which is therefore not added. */
export function attentionScores(scope: Scope, x: Frames, outputs: number): Frames {
  const [kernel] = kernelAndBias(scope, [outputs, x.shape[0], 1]);
  return mixChannels(kernel, x, scope.precision);
}

/** Declares a batch normalisation's weights. Alone, it stands for one that the original stores and never applies. */
export function batchNormWeights(scope: Scope, channels: number, applied = true) {
  const declare = (name: string, role: "parameter" | "statistic", initial: Initialiser): Frames =>
    perChannel(scope.weight(name, role === "parameter" && !applied ? "dormant" : role, [channels], initial));
  return {
    affine: { scale: declare("weight", "parameter", ones), shift: declare("bias", "parameter", zeros) },
    running: { mean: declare("running_mean", "statistic", zeros), variance: declare("running_var", "statistic", ones) },
    passes: scope.weight("num_batches_tracked", "counter", [], zeros),
  };
}

export function batchNorm(scope: Scope, x: Frames): Frames {
  const [channels, clips, time] = x.shape;
  const { affine, running, passes } = batchNormWeights(scope, channels);
  if (!scope.isTraining) return normalise(x, running, affine, NORM_EPSILON);

  const { output, batch } = batchNormalise(x, affine, NORM_EPSILON);
  const blend = (old: Tensor, fresh: Tensor, gain: number): Tensor =>
    add(multiply(old, 1 - NORM_MOMENTUM), multiply(fresh, NORM_MOMENTUM * gain));
  const unbias = (clips * time) / (clips * time - 1);
  scope.update("running_mean", blend(running.mean, batch.mean, 1));
  scope.update("running_var", blend(running.variance, batch.variance, unbias));
  scope.update("num_batches_tracked", add(passes, 1));
  return output;
}

/** Res2Net's ladder: each group goes through its unit together with the previous unit's output. */
export function res2Ladder(groups: readonly Frames[], unit: (group: Frames, index: number) => Frames): Frames[] {
  const outputs: Frames[] = [];
  for (const [index, group] of groups.entries()) {
    outputs.push(unit(index === 0 ? group : add(group, outputs[index - 1]), index));
  }
  return outputs;
}
