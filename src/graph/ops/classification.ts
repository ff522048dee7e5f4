/** Class scores [batch, classes] to probabilities and to a loss. */
import { differentiable, node, type Tensor } from "../tensor.js";
import { multiply, subtract } from "./arithmetic.js";
import { reduce, sum } from "./broadcast.js";
import { exp, log } from "./functions.js";

export function softmax(logits: Tensor): Tensor {
  const y = node("Softmax", [logits], logits.shape, { axis: -1 });
  return differentiable(y, [logits], (g) => [() => multiply(y, subtract(g, sum(multiply(g, y), [1])))]);
}

/** The mean over the batch, as [1, 1]. Each row of `targets` is a distribution. */
export function crossEntropy(logits: Tensor, targets: Tensor): Tensor {
  // Spelled out because WebGPU lacks `LogSoftmax`.
  const shifted = subtract(logits, reduce("ReduceMax", logits, [1]));
  const logProbability = subtract(shifted, log(sum(exp(shifted), [1])));
  const perClip = 1 / logits.shape[0];
  return differentiable(multiply(sum(multiply(logProbability, targets), [0, 1]), -perClip), [logits], (g) => [
    () => multiply(subtract(exp(logProbability), targets), multiply(g, perClip)),
  ]);
}
