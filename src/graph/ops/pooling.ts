/** Max-pooling along the last axis of [channels, batch, time]. */
import { differentiable, matrix, node, sizeOf, type Tensor } from "../tensor.js";
import { divide, multiply, subtract } from "./arithmetic.js";
import { step } from "./functions.js";
import { padZeros, trim } from "./padding.js";
import { matmul, matmulTransposed } from "./products.js";
import { reshape } from "./shape.js";

/** Windows do not overlap, and a remainder is dropped. */
export function maxPool(x: Tensor, size: number): Tensor {
  const shape = x.shape.with(2, Math.floor(x.shape[2] / size));
  const largest = node("MaxPool", [x], shape, { kernel_shape: [size], strides: [size] });
  return differentiable(largest, [x], (g) => [() => routeToLargest(g, x, largest, size)]);
}

/** Broadcasting over so short an axis is slow, so products with a 0/1 matrix spread and sum within windows. */
function routeToLargest(gradient: Tensor, x: Tensor, largest: Tensor, size: number): Tensor {
  const windows = sizeOf(largest.shape);
  const perRow = [16, 8, 4, 2].find((count) => windows % count === 0) ?? 1;
  const inRows = (values: Tensor): Tensor =>
    reshape(values, [windows / perRow, sizeOf(values.shape) / (windows / perRow)]);
  const spread = matrix(perRow, perRow * size, (window, position) => Number(Math.floor(position / size) === window));

  const remainder = x.shape[2] % size;
  const used = trim(x, 0, remainder);
  const isLargest = step(subtract(inRows(used), matmul(inRows(largest), spread)), 1);
  // Digital silence makes ties, which share the gradient.
  const share = divide(inRows(gradient), matmulTransposed(isLargest, spread));
  return padZeros(reshape(multiply(isLargest, matmul(share, spread)), used.shape), 0, remainder);
}
