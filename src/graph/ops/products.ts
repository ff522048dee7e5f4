/** Matrix products. */
import { differentiable, node, sizeOf, type Tensor } from "../tensor.js";
import { eightBitProduct } from "./eight-bit.js";
import { reshape, reshapeLike, transpose } from "./shape.js";

export type Precision = "float32" | "int8";

/** Narrower products gain less than rounding their operands costs. */
const LEAST_INT8_SIZE = 128;

/** a·b. */
export function matmul(a: Tensor, b: Tensor): Tensor {
  return differentiable(node("Gemm", [a, b], [a.shape[0], b.shape[1]]), [a, b], (g) => [
    () => matmulTransposed(g, b),
    // Transposing the weight first beats `transA`, which slows the product by a tenth or more.
    () => matmul(transpose(a, [1, 0]), g),
  ]);
}

/** The gradient keeps all eight bits in both of its products. */
function eightBitMatmul(weight: Tensor, x: Tensor): Tensor {
  return differentiable(eightBitProduct(weight, x), [weight, x], (g) => [
    () => transpose(eightBitProduct(x, g, true), [1, 0]),
    () => eightBitProduct(transpose(weight, [1, 0]), g),
  ]);
}

/** a·bᵀ, without a gradient. */
export function matmulTransposed(a: Tensor, b: Tensor): Tensor {
  return node("Gemm", [a, b], [a.shape[0], b.shape[0]], { transB: 1 });
}

/** [rows, ...rest] as a matrix. */
export function flattenRows(x: Tensor): Tensor {
  return reshape(x, [x.shape[0], sizeOf(x.shape.slice(1))]);
}

/** [outputs, inputs] times [inputs, ...rest] gives [outputs, ...rest]: a 1×1 convolution as one product. */
export function mixChannels(weight: Tensor, x: Tensor, precision: Precision = "float32"): Tensor {
  const [a, b] = [flattenRows(weight), flattenRows(x)];
  const isRounded = precision === "int8" && Math.min(...a.shape, b.shape[1]) >= LEAST_INT8_SIZE;
  return reshapeLike(isRounded ? eightBitMatmul(a, b) : matmul(a, b), [weight.shape[0]], x, 1);
}
