/** Matrix products of operands rounded to 8-bit integers, with one scale for each tensor. CPU only; no gradient. */
import { node, type Tensor, tinyInteger } from "../tensor.js";
import { divide, multiply } from "./arithmetic.js";
import { reduce } from "./broadcast.js";
import { atLeast } from "./functions.js";
import { reshape, transpose } from "./shape.js";

/** Without VNNI, x86 adds pairs of products in 16 bits. Only with a 7-bit left operand can that never overflow. */
const LEFT = { most: 63, zero: (): Tensor => tinyInteger(Uint8Array.of(64)) };
const RIGHT = { most: 127, zero: (): Tensor => tinyInteger(Int8Array.of(0)) };

function quantise(x: Tensor, side: typeof LEFT): { codes: Tensor; scale: Tensor; zero: Tensor } {
  const extreme = (operator: string): Tensor => reshape(reduce(operator, reduce(operator, x, [1]), [0]), []);
  const largest = atLeast(extreme("ReduceMax"), multiply(extreme("ReduceMin"), -1));
  const [scale, zero] = [divide(atLeast(largest, 1e-20), side.most), side.zero()];
  return { codes: node("QuantizeLinear", [x, scale, zero], x.shape), scale, zero };
}

/** a·b, or a·bᵀ. */
export function eightBitProduct(a: Tensor, b: Tensor, transposesRight = false): Tensor {
  const [left, right] = [quantise(a, LEFT), quantise(b, RIGHT)];
  const codes = transposesRight ? transpose(right.codes, [1, 0]) : right.codes;
  const inputs = [left.codes, codes, left.scale, right.scale, left.zero, right.zero];
  return node("com.microsoft.MatMulIntegerToFloat", inputs, [a.shape[0], codes.shape[1]]);
}
