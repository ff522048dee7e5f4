/**
 * Chains of passes over [channels, batch, time] that the runtime's CPU kernels make in one.
 * Its own optimiser finds few of them in this layout, and takes up to a second to look.
 */
import { reshape, unwrap, wrap } from "./ops/shape.js";
import type { Rule } from "./rewrite.js";
import { isSameShape, node, sizeOf, type Tensor } from "./tensor.js";

/** Below this, a call for each row costs more than the pass that it saves. */
const LEAST_ROW = 1024;

const isPerChannel = (factor: Tensor, x: Tensor): boolean =>
  x.shape.length === 3 && x.shape[2] !== 1 && isSameShape(factor.shape, [x.shape[0], 1, 1]);

/** Σ a·b for each channel, as dot products. */
const sumOfProducts: Rule = (x, match) => {
  const [a, b] = match(match(x, "ReduceSum")?.inputs[0], "Mul")?.inputs ?? [];
  if (!a || !isSameShape(a.shape, b.shape) || !isPerChannel(x, a)) return undefined;
  const length = sizeOf(a.shape.slice(1));
  if (length < LEAST_ROW) return undefined;
  const rows = [a, b].map((factor) => reshape(factor, [x.shape[0], 1, length]));
  return node("com.microsoft.FusedMatMul", rows, x.shape, { transB: 1 });
};

/** addend + x · gain + offset, as a depthwise convolution of one tap. */
const scaleShiftAndAdd: Rule = (y, match) => {
  const [addend, affine] = match(y, "Add")?.inputs ?? [];
  const [product, offset] = match(affine, "Add")?.inputs ?? [];
  const [x, gain] = match(product, "Mul")?.inputs ?? [];
  if (!x || !isSameShape(addend.shape, x.shape) || !isPerChannel(gain, x) || !isPerChannel(offset, x)) return undefined;
  const [channels] = x.shape;
  const inputs = [wrap(x), reshape(gain, [channels, 1, 1, 1]), reshape(offset, [channels]), wrap(addend)];
  return unwrap(node("com.microsoft.FusedConv", inputs, [1, ...y.shape], { group: channels }));
};

/** A convolution, its bias and a ReLU. */
const rectifiedConvolution: Rule = (y, match) => {
  const [response, bias] = match(match(y, "Relu")?.inputs[0], "Add")?.inputs ?? [];
  const convolution = match(match(response, "Squeeze")?.inputs[0], "Conv");
  if (!convolution || !isPerChannel(bias, y)) return undefined;
  const inputs = [...convolution.inputs, reshape(bias, [y.shape[0]])];
  const attributes = { ...convolution.attributes, activation: "Relu" };
  return unwrap(node("com.microsoft.FusedConv", inputs, [1, ...y.shape], attributes));
};

export const CPU_FUSIONS: readonly Rule[] = [sumOfProducts, scaleShiftAndAdd, rectifiedConvolution];
