/** SpeechBrain's 80-band log-mel front end. */
import { SAMPLE_RATE } from "../audio/samples.js";
import { add, multiply, square, subtract } from "../graph/ops/arithmetic.js";
import { reduce } from "../graph/ops/broadcast.js";
import { filterbank } from "../graph/ops/convolution.js";
import { atLeast, log } from "../graph/ops/functions.js";
import { padZeros } from "../graph/ops/padding.js";
import { mixChannels } from "../graph/ops/products.js";
import { inLayer, matrix, type Tensor } from "../graph/tensor.js";
import { type Frames, meanOverTime, TIME } from "./layers.js";

export const MEL_HOP = 160;
const WINDOW = 400;
const BINS = WINDOW / 2 + 1;
export const MEL_BANDS = 80;
const DYNAMIC_RANGE_DB = 80;

/** `count` frequencies evenly spaced in mel, ends included. */
export function melPoints(count: number, lowHz: number, highHz: number): number[] {
  const [low, high] = [lowHz, highHz].map((hz) => Math.log1p(hz / 700));
  return Array.from({ length: count }, (_, i) => 700 * Math.expm1(low + ((high - low) * i) / (count - 1)));
}

/** One part of the Fourier transform under a periodic Hamming window: [bins, window]. */
function fourierBasis(part: (angle: number) => number): Tensor {
  const turn = (2 * Math.PI) / WINDOW;
  return matrix(BINS, WINDOW, (bin, n) => (0.54 - 0.46 * Math.cos(turn * n)) * part(turn * ((bin * n) % WINDOW)));
}

/** Triangles whose two slopes both use the gap on the left, as SpeechBrain's do: [bands, bins]. */
function melBands(): Tensor {
  const points = melPoints(MEL_BANDS + 2, 0, SAMPLE_RATE / 2);
  return matrix(MEL_BANDS, BINS, (band, bin) => {
    const distance = Math.abs((bin * SAMPLE_RATE) / WINDOW - points[band + 1]);
    return Math.max(0, 1 - distance / (points[band + 1] - points[band]));
  });
}

export function melFeatures(wave: Tensor): Frames {
  const padded = padZeros(inLayer("features", wave), WINDOW / 2, WINDOW / 2);
  const [real, imaginary] = [Math.cos, Math.sin].map((part) => filterbank(padded, fourierBasis(part), MEL_HOP));
  const energy = mixChannels(melBands(), add(square(real), square(imaginary))); // [bands, batch, time]
  const level = multiply(log(atLeast(energy, 1e-10)), 10 / Math.LN10);
  // Each clip has its own floor, so that a loud neighbour in the batch changes nothing.
  const peak = reduce("ReduceMax", reduce("ReduceMax", level, [0]), [TIME]); // [1, batch, 1]
  const floored = atLeast(level, subtract(peak, DYNAMIC_RANGE_DB));
  return subtract(floored, meanOverTime(floored));
}
