/** Means, variances and normalisation. Their gradients are derived by hand to pass over the data few times. */
import { differentiable, jointlyDifferentiable, node, sizeOf, type Tensor } from "../tensor.js";
import { add, divide, multiply, square, subtract } from "./arithmetic.js";
import { reduce, sum } from "./broadcast.js";
import { atLeast, sqrt } from "./functions.js";

export interface Moments {
  mean: Tensor;
  /** Of the population: divided by n. */
  variance: Tensor;
}

const countOver = (x: Tensor, axes: readonly number[]): number => sizeOf(axes.map((axis) => x.shape[axis]));

export function mean(x: Tensor, axes: readonly number[]): Tensor {
  const count = countOver(x, axes);
  // `ReduceSum` is the faster of the two.
  return Number.isNaN(count) ? reduce("ReduceMean", x, axes) : divide(sum(x, axes), count);
}

export function moments(x: Tensor, axes: readonly number[]): Moments {
  const centre = mean(x, axes);
  const deviation = subtract(x, centre);
  const count = countOver(x, axes);
  const [average, variance] = jointlyDifferentiable(
    [centre, mean(square(deviation), axes)],
    [x],
    (gMean, gVariance) => [() => add(multiply(deviation, multiply(gVariance, 2 / count)), multiply(gMean, 1 / count))],
  );
  return { mean: average, variance };
}

/** Moments over the last axis, weighted by the softmax of `scores` along it. */
export function attentiveMoments(x: Tensor, scores: Tensor): Moments {
  const last = [x.shape.length - 1];
  const weight = node("Softmax", [scores], scores.shape, { axis: -1 });
  const centre = sum(multiply(weight, x), last);
  const deviation = subtract(x, centre);
  const weighted = multiply(weight, deviation);
  const spread = sum(multiply(weighted, deviation), last);
  const [average, variance] = jointlyDifferentiable([centre, spread], [x, scores], (gMean, gVariance) => {
    const pull = multiply(deviation, gVariance);
    const slope = add(pull, gMean);
    return [
      () => multiply(weight, add(slope, pull)),
      () => subtract(multiply(weighted, slope), multiply(weight, multiply(gVariance, spread))),
    ];
  });
  return { mean: average, variance };
}

export interface Affine {
  scale: Tensor;
  shift: Tensor;
}

/** (x − mean) / √(variance + ε) · scale + shift, in two passes over x. */
export function normalise(x: Tensor, known: Moments, { scale, shift }: Affine, epsilon: number): Tensor {
  const gain = divide(scale, sqrt(add(known.variance, epsilon)));
  return add(multiply(x, gain), subtract(shift, multiply(known.mean, gain)));
}

/** Normalises each channel of [channels, batch, time] by its own moments, which it also returns. */
export function batchNormalise(x: Tensor, affine: Affine, epsilon: number): { output: Tensor; batch: Moments } {
  const axes = [1, 2];
  if (x.shape[2] === 1) {
    // Pooled values vary little about their mean, so E[x²] − E[x]² would cancel to noise.
    const batch = moments(x, axes);
    return { output: normalise(x, batch, affine, epsilon), batch };
  }
  const centre = mean(x, axes);
  const batch = { mean: centre, variance: atLeast(subtract(mean(square(x), axes), square(centre)), 0) };
  const output = differentiable(normalise(x, batch, affine, epsilon), [x, affine.scale, affine.shift], (g) => {
    const deviation = sqrt(add(batch.variance, epsilon));
    const gShift = sum(g, axes);
    const gScale = divide(subtract(sum(multiply(g, x), axes), multiply(centre, gShift)), deviation);
    const gain = divide(affine.scale, deviation);
    const perValue = multiply(gain, -1 / countOver(x, axes));
    const slope = divide(multiply(perValue, gScale), deviation);
    const offset = subtract(multiply(perValue, gShift), multiply(slope, centre));
    return [() => add(multiply(g, gain), add(multiply(x, slope), offset)), () => gScale, () => gShift];
  });
  return { output, batch };
}
