/** Matrix products. */
import { differentiable, node, sizeOf, type Tensor } from "../tensor.js";
import { reshape, reshapeLike, transpose } from "./shape.js";

/** a·b. */
export function matmul(a: Tensor, b: Tensor): Tensor {
  return differentiable(node("Gemm", [a, b], [a.shape[0], b.shape[1]]), [a, b], (g) => [
    () => matmulTransposed(g, b),
    // Transposing the weight first beats `transA`, which slows the product by a tenth or more.
    () => matmul(transpose(a, [1, 0]), g),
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
export function mixChannels(weight: Tensor, x: Tensor): Tensor {
  return reshapeLike(matmul(flattenRows(weight), flattenRows(x)), [weight.shape[0]], x, 1);
}
