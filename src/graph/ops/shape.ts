/** Operations that move values without changing them. */
import { range, total } from "../../base/collections.js";
import {
  differentiable,
  integers,
  isSameShape,
  jointlyDifferentiable,
  node,
  nodeWithOutputs,
  type Shape,
  type Tensor,
} from "../tensor.js";

const ONNX_FLOAT = 1;
/** A WebGPU shader can bind only about ten buffers. */
const MOST_SPLIT_OUTPUTS = 8;

function reshapeTo(x: Tensor, shape: Shape, sizes: Tensor): Tensor {
  return differentiable(node("Reshape", [x, sizes], shape), [x], (g) => [() => reshape(g, x.shape)]);
}

/** At most one size may be dynamic. */
export function reshape(x: Tensor, shape: Shape): Tensor {
  if (isSameShape(x.shape, shape)) return x;
  return reshapeTo(x, shape, integers(shape.map((size) => (Number.isNaN(size) ? -1 : size))));
}

/** Reshapes `x` to `leading` followed by the sizes of `like` from `fromAxis` on, which may all be dynamic. */
export function reshapeLike(x: Tensor, leading: Shape, like: Tensor, fromAxis: number): Tensor {
  const trailing = like.shape.slice(fromAxis);
  const shape = [...leading, ...trailing];
  if (trailing.filter(Number.isNaN).length < 2) return reshape(x, shape);
  const trailingSizes = node("Shape", [like], [trailing.length], { start: fromAxis });
  return reshapeTo(x, shape, concat([integers(leading), trailingSizes], 0));
}

/** Adds a first axis of size 1. */
export function wrap(x: Tensor): Tensor {
  return differentiable(node("Unsqueeze", [x, integers([0])], [1, ...x.shape]), [x], (g) => [() => unwrap(g)]);
}

/** Drops a first axis of size 1. */
export function unwrap(x: Tensor): Tensor {
  return differentiable(node("Squeeze", [x, integers([0])], x.shape.slice(1)), [x], (g) => [() => wrap(g)]);
}

/** The size of an axis as an operand, whether or not it is dynamic. */
export function lengthOf(x: Tensor, axis: number): Tensor | number {
  if (!Number.isNaN(x.shape[axis])) return x.shape[axis];
  return node("Cast", [node("Shape", [x], [1], { start: axis, end: axis + 1 })], [1], { to: ONNX_FLOAT });
}

export function transpose(x: Tensor, order: readonly number[]): Tensor {
  const shape = order.map((axis) => x.shape[axis]);
  const inverse = order.map((_, axis) => order.indexOf(axis));
  return differentiable(node("Transpose", [x], shape, { perm: order }), [x], (g) => [() => transpose(g, inverse)]);
}

export function concat(parts: readonly Tensor[], axis: number): Tensor {
  if (parts.length === 1) return parts[0];
  const sizes = parts.map((part) => part.shape[axis]);
  const joined = node("Concat", parts, parts[0].shape.with(axis, total(sizes)), { axis });
  return differentiable(joined, parts, (g) => split(g, sizes, axis).map((part) => () => part));
}

export function split(x: Tensor, sizes: readonly number[], axis: number): Tensor[] {
  const shapes = sizes.map((size) => x.shape.with(axis, size));
  let end = 0;
  const slice = (shape: Shape): Tensor => {
    end += shape[axis];
    return node("Slice", [x, integers([end - shape[axis]]), integers([end]), integers([axis])], shape);
  };
  const parts =
    sizes.length > MOST_SPLIT_OUTPUTS
      ? shapes.map(slice)
      : nodeWithOutputs("Split", [x, integers(sizes)], shapes, { axis });
  return jointlyDifferentiable(parts, [x], (...partGradients) => [() => concat(partGradients, axis)]);
}

export function splitEvenly(x: Tensor, count: number, axis: number): Tensor[] {
  return split(x, Array<number>(count).fill(x.shape[axis] / count), axis);
}

/** Uses `Gather`, since a `Slice` with a negative step is wrong on WebGPU. */
export function reverse(x: Tensor, axis: number): Tensor {
  const reversed = node("Gather", [x, integers(range(x.shape[axis]).reverse())], x.shape, { axis });
  return differentiable(reversed, [x], (g) => [() => reverse(g, axis)]);
}
