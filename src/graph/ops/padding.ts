/** Lengthening and shortening the last axis. */
import { differentiable, integers, node, type Tensor } from "../tensor.js";
import { add } from "./arithmetic.js";
import { concat, reverse, split } from "./shape.js";

function pad(x: Tensor, before: number, after: number, mode: "constant" | "reflect"): Tensor {
  const last = x.shape.length - 1;
  const none = Array<number>(last).fill(0);
  const shape = x.shape.with(last, before + x.shape[last] + after);
  return node("Pad", [x, integers([...none, before, ...none, after])], shape, { mode });
}

export function padZeros(x: Tensor, before: number, after: number): Tensor {
  if (before + after === 0) return x;
  return differentiable(pad(x, before, after, "constant"), [x], (g) => [() => trim(g, before, after)]);
}

export function trim(x: Tensor, before: number, after: number): Tensor {
  if (before + after === 0) return x;
  const last = x.shape.length - 1;
  const end = after === 0 ? Number.MAX_SAFE_INTEGER : -after;
  const shape = x.shape.with(last, x.shape[last] - before - after);
  const kept = node("Slice", [x, integers([before]), integers([end]), integers([last])], shape);
  return differentiable(kept, [x], (g) => [() => padZeros(g, before, after)]);
}

/** Mirrors `width` values about each end. Its gradient needs a length above 2·width + 2. */
export function padReflect(x: Tensor, width: number): Tensor {
  const last = x.shape.length - 1;
  return differentiable(pad(x, width, width, "reflect"), [x], (g) => [
    () => {
      const sizes = [width, 1, width, x.shape[last] - 2 * width - 2, width, 1, width];
      const [before, first, head, middle, tail, final, after] = split(g, sizes, last);
      return concat([first, add(head, reverse(before, last)), middle, add(tail, reverse(after, last)), final], last);
    },
  ]);
}
