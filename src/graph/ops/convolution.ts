/**
 * Cross-correlation along the last axis of [channels, batch, time]. ONNX sees one image whose rows are the
 * clips, so the whole batch is a single matrix product and no transposition is needed.
 */
import { differentiable, matrix, node, type Tensor } from "../tensor.js";
import { trim } from "./padding.js";
import { flattenRows, matmulTransposed } from "./products.js";
import { reshape, reverse, transpose, unwrap, wrap } from "./shape.js";

interface Sliding {
  dilation?: number;
  stride?: number;
  /** Zeros added at each end. */
  padding?: number;
}

/** [images, inputs, batch, time] with [outputs, inputs, taps] gives [images, outputs, batch, time′]. */
function slide(images: Tensor, kernel: Tensor, { dilation = 1, stride = 1, padding = 0 }: Sliding): Tensor {
  const [count, , batch, time] = images.shape;
  const [outputs, inputs, taps] = kernel.shape;
  const positions = Math.floor((time + 2 * padding - dilation * (taps - 1) - 1) / stride) + 1;
  return node("Conv", [images, reshape(kernel, [outputs, inputs, 1, taps])], [count, outputs, batch, positions], {
    dilations: [1, dilation],
    strides: [1, stride],
    pads: [0, padding, 0, padding],
  });
}

/** A convolution with stride 1 and `kernel` [outputs, inputs, taps]. */
export function convolve(x: Tensor, kernel: Tensor, { dilation = 1, padding = 0 }: Omit<Sliding, "stride">): Tensor {
  const [inputs, batch, time] = x.shape;
  const taps = kernel.shape[2];
  return differentiable(unwrap(slide(wrap(x), kernel, { dilation, padding })), [x, kernel], (g) => [
    () => {
      const mirrored = transpose(reverse(kernel, 2), [1, 0, 2]);
      return convolve(g, mirrored, { dilation, padding: dilation * (taps - 1) - padding });
    },
    () => {
      // Sliding an identity over each channel stacks its shifted copies in one operation.
      const identity = matrix(taps, taps, (row, column) => Number(row === column));
      const channels = reshape(x, [inputs, 1, batch, time]);
      const shifted = slide(channels, reshape(identity, [taps, 1, taps]), { dilation, padding });
      const rows = reshape(shifted, [inputs * taps, batch * g.shape[2]]);
      return reshape(transpose(matmulTransposed(rows, flattenRows(g)), [1, 0]), kernel.shape);
    },
  ]);
}

/** Runs `filters` [count, taps] over `signal` [batch, time], giving [count, batch, frames]. Only the filters learn. */
export function filterbank(signal: Tensor, filters: Tensor, stride: number): Tensor {
  const [count, taps] = filters.shape;
  const response = unwrap(slide(wrap(wrap(signal)), reshape(filters, [count, 1, taps]), { stride }));
  return differentiable(response, [filters], (g) => [
    () => {
      // With the clips as channels, the gradient is itself a kernel, dilated by the stride.
      const [batch, time] = signal.shape;
      const lags = slide(reshape(signal, [1, batch, 1, time]), g, { dilation: stride });
      return reshape(trim(lags, 0, lags.shape[3] - taps), filters.shape);
    },
  ]);
}
