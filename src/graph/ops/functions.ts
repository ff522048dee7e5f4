/** Functions applied to each element. */
import { differentiable, node, scalar, type Tensor } from "../tensor.js";
import { add, divide, multiply, type Operand, square, subtract } from "./arithmetic.js";
import { broadcastShape, sumTo } from "./broadcast.js";

const STEEP = 1e30;

/** 1 above zero and 0 below, without a gradient. `HardSigmoid` is four times as fast as `Greater` and `Where`. */
export function step(x: Tensor, atZero: 0 | 1 = 0): Tensor {
  return node("HardSigmoid", [x], x.shape, { alpha: { float: STEEP }, beta: { float: atZero } });
}

function unary(operator: string, x: Tensor, chain: (gradient: Tensor, y: Tensor) => Tensor): Tensor {
  const y = node(operator, [x], x.shape);
  return differentiable(y, [x], (gradient) => [() => chain(gradient, y)]);
}

export function relu(x: Tensor): Tensor {
  return unary("Relu", x, (g, y) => multiply(g, step(y)));
}

export function sigmoid(x: Tensor): Tensor {
  return unary("Sigmoid", x, (g, y) => multiply(g, multiply(y, subtract(1, y))));
}

export function tanh(x: Tensor): Tensor {
  return unary("Tanh", x, (g, y) => multiply(g, subtract(1, square(y))));
}

export function sqrt(x: Tensor): Tensor {
  return unary("Sqrt", x, (g, y) => divide(g, multiply(y, 2)));
}

export function exp(x: Tensor): Tensor {
  return unary("Exp", x, (g, y) => multiply(g, y));
}

export function log(x: Tensor): Tensor {
  return unary("Log", x, (g) => divide(g, x));
}

export function abs(x: Tensor): Tensor {
  // `Sign` takes twice as long, and WebGPU lacks it.
  return unary("Abs", x, (g) => multiply(g, clamp(multiply(x, STEEP), -1, 1)));
}

export function clamp(x: Tensor, least: number, most: number): Tensor {
  const y = node("Clip", [x, scalar(least), scalar(most)], x.shape);
  return differentiable(y, [x], (g) => [
    () => multiply(g, multiply(step(subtract(x, least), 1), step(subtract(most, x), 1))),
  ]);
}

export function atLeast(x: Tensor, least: Operand): Tensor {
  const floor = typeof least === "number" ? scalar(least) : least;
  const y = node("Max", [x, floor], broadcastShape(x.shape, floor.shape));
  return differentiable(y, [x, floor], (g) => [
    () => sumTo(multiply(g, step(subtract(x, floor))), x.shape),
    () => sumTo(multiply(g, step(subtract(floor, x), 1)), floor.shape),
  ]);
}

/** Taylor coefficients of sin(a)/a in a², highest first: exact to float32 within a quarter turn. */
const SINE_SERIES = [1 / 6227020800, -1 / 39916800, 1 / 362880, -1 / 5040, 1 / 120, -1 / 6, 1];

/** sin(2π·turns). A polynomial, because GPUs may compute `Sin` to only three digits. */
export function sinOfTurns(turns: Tensor): Tensor {
  const floor = (x: Tensor): Tensor => node("Floor", [x], x.shape);
  const halfTurns = multiply(floor(add(multiply(turns, 2), 0.5)), 0.5);
  const sign = subtract(1, multiply(subtract(halfTurns, floor(halfTurns)), 4));
  const angle = multiply(subtract(turns, halfTurns), 2 * Math.PI);
  const squared = square(angle);
  const series = SINE_SERIES.map(scalar).reduce((higher, term) => add(multiply(higher, squared), term));
  return differentiable(multiply(multiply(angle, series), sign), [turns], (g) => [
    () => multiply(g, multiply(cosOfTurns(turns), 2 * Math.PI)),
  ]);
}

export function cosOfTurns(turns: Tensor): Tensor {
  return sinOfTurns(add(turns, 0.25));
}
