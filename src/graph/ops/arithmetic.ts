/** The four operations, with NumPy's broadcasting. */
import { differentiable, node, scalar, type Tensor } from "../tensor.js";
import { broadcastShape, sumTo } from "./broadcast.js";

export type Operand = Tensor | number;

function binary(operator: string, left: Operand, right: Operand): [Tensor, Tensor, Tensor] {
  const [a, b] = [left, right].map((x) => (typeof x === "number" ? scalar(x) : x));
  return [a, b, node(operator, [a, b], broadcastShape(a.shape, b.shape))];
}

export function add(left: Operand, right: Operand): Tensor {
  const [a, b, result] = binary("Add", left, right);
  return differentiable(result, [a, b], (g) => [() => sumTo(g, a.shape), () => sumTo(g, b.shape)]);
}

export function subtract(left: Operand, right: Operand): Tensor {
  const [a, b, result] = binary("Sub", left, right);
  return differentiable(result, [a, b], (g) => [() => sumTo(g, a.shape), () => multiply(sumTo(g, b.shape), -1)]);
}

export function multiply(left: Operand, right: Operand): Tensor {
  const [a, b, result] = binary("Mul", left, right);
  return differentiable(result, [a, b], (g) => [
    () => sumTo(multiply(g, b), a.shape),
    () => sumTo(multiply(g, a), b.shape),
  ]);
}

export function divide(left: Operand, right: Operand): Tensor {
  const [a, b, result] = binary("Div", left, right);
  return differentiable(result, [a, b], (g) => [
    () => sumTo(divide(g, b), a.shape),
    () => divide(sumTo(multiply(g, result), b.shape), multiply(b, -1)),
  ]);
}

export function square(x: Tensor): Tensor {
  return differentiable(multiply(x, x), [x], (g) => [() => multiply(multiply(g, 2), x)]);
}
