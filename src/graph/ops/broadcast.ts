/** Broadcasting, and the sums that undo it. Reduced axes stay, with size 1. */
import { differentiable, integers, isSameShape, node, type Shape, type Tensor } from "../tensor.js";
import { reshape } from "./shape.js";

function padRank(shape: Shape, rank: number): Shape {
  return [...Array<number>(rank - shape.length).fill(1), ...shape];
}

export function broadcastShape(a: Shape, b: Shape): Shape {
  const rank = Math.max(a.length, b.length);
  const other = padRank(b, rank);
  return padRank(a, rank).map((size, axis) => {
    if (size === 1 || Number.isNaN(size)) return other[axis] === 1 ? size : other[axis];
    if (other[axis] === 1 || other[axis] === size || Number.isNaN(other[axis])) return size;
    throw new Error(`cannot broadcast [${a}] with [${b}]`);
  });
}

/** An ONNX reduction, without a gradient. */
export function reduce(operator: string, x: Tensor, axes: readonly number[]): Tensor {
  const shape = x.shape.map((size, axis) => (axes.includes(axis) ? 1 : size));
  return isSameShape(shape, x.shape) ? x : node(operator, [x, integers(axes)], shape);
}

export function sum(x: Tensor, axes: readonly number[]): Tensor {
  return differentiable(reduce("ReduceSum", x, axes), [x], (gradient) => [() => gradient]);
}

/** Sums over the axes along which a tensor of `shape` was broadcast. */
export function sumTo(x: Tensor, shape: Shape): Tensor {
  const axes = padRank(shape, x.shape.length).flatMap((size, axis) => (size === 1 ? [axis] : []));
  return reshape(sum(x, axes), shape);
}

export function expand(x: Tensor, shape: Shape): Tensor {
  if (isSameShape(x.shape, shape)) return x;
  return differentiable(node("Expand", [x, integers(shape)], shape), [x], (gradient) => [
    () => sumTo(gradient, x.shape),
  ]);
}
