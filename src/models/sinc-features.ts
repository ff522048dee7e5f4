/** RawNet3's front end: pre-emphasis, instance normalisation and band-pass filters whose edges are learned. */
import { SAMPLE_RATE } from "../audio/samples.js";
import { add, divide, multiply, subtract } from "../graph/ops/arithmetic.js";
import { sum } from "../graph/ops/broadcast.js";
import { filterbank } from "../graph/ops/convolution.js";
import { abs, clamp, cosOfTurns, log, sinOfTurns, sqrt } from "../graph/ops/functions.js";
import { padReflect, trim } from "../graph/ops/padding.js";
import { concat } from "../graph/ops/shape.js";
import { moments } from "../graph/ops/statistics.js";
import { matrix, type Tensor } from "../graph/tensor.js";
import { type Frames, meanOverTime, ones, perChannel, zeros } from "./layers.js";
import { melPoints } from "./mel-features.js";
import type { Scope } from "./scope.js";

export const SINC_TAPS = 251;
export const SINC_STRIDE = 10;
const CENTRE = (SINC_TAPS - 1) / 2;
const EMPHASIS = 0.97;
const LEAST_HZ = 50;

const hamming = (tap: number): number => 0.54 - 0.46 * Math.cos((Math.PI * tap) / CENTRE);
const secondsAt = (tap: number): number => (tap - CENTRE) / SAMPLE_RATE;

/**
 * [2 × pairs, taps]: the even filters, then the odd ones. With centre frequency c and width w they are
 * window · sinc(w·t) times cos(2πct) and sin(2πct), which is the authors' difference of sines without its cancellation.
 */
function sincFilters(scope: Scope, pairs: number): Tensor {
  const edges = melPoints(pairs + 1, 30, SAMPLE_RATE / 2 - 2 * LEAST_HZ);
  const lowHz = scope.parameter("low_hz_", [pairs, 1], (_, i) => edges[i]);
  const bandHz = scope.parameter("band_hz_", [pairs, 1], (_, i) => edges[i + 1] - edges[i]);
  scope.weight("window_", "buffer", [CENTRE], (_, tap) => hamming(tap));
  scope.weight("n_", "buffer", [1, CENTRE], (_, tap) => 2 * Math.PI * secondsAt(tap));

  const low = add(abs(lowHz), LEAST_HZ);
  const high = clamp(add(add(low, LEAST_HZ), abs(bandHz)), LEAST_HZ, SAMPLE_RATE / 2);
  // The centre tap sits just off zero, where sin(x)/x is 1 rather than 0/0.
  const halfTime = matrix(1, SINC_TAPS, (_, tap) => (secondsAt(tap) || 1e-13) / 2);
  const beat = multiply(subtract(high, low), halfTime);
  const window = matrix(1, SINC_TAPS, (_, tap) => hamming(tap) / (2 * Math.PI));
  const envelope = multiply(divide(sinOfTurns(beat), beat), window);
  const carrier = multiply(add(high, low), halfTime);
  return concat([multiply(envelope, cosOfTurns(carrier)), multiply(envelope, sinOfTurns(carrier))], 0);
}

/** The filters' outputs for [batch, samples]. */
export function sincResponse(scope: Scope, wave: Tensor, filterCount: number): Frames {
  scope.at("preprocess.0").weight("flipped_filter", "buffer", [1, 1, 2], (_, i) => [-EMPHASIS, 1][i]);
  const previous = trim(padReflect(wave, 1), 0, 2);
  const emphasised = subtract(wave, multiply(previous, EMPHASIS));
  const { mean, variance } = moments(emphasised, [1]);
  const normalised = divide(subtract(emphasised, mean), sqrt(add(variance, 1e-4)));

  // Filtering is linear, so the norm's scale and shift move past it, and no gradient has to reach the waveform.
  const scale = scope.at("preprocess.1").parameter("weight", [1], ones);
  const shift = scope.at("preprocess.1").parameter("bias", [1], zeros);
  const filters = sincFilters(scope.at("conv1.filterbank"), filterCount / 2);
  return add(
    filterbank(normalised, multiply(filters, scale), SINC_STRIDE),
    perChannel(multiply(sum(filters, [1]), shift)),
  );
}

export function sincFeatures(scope: Scope, wave: Tensor, filterCount: number): Frames {
  const level = log(add(abs(sincResponse(scope, wave, filterCount)), 1e-6));
  return subtract(level, meanOverTime(level));
}
