/** How far a triggered clip is from the clean one. Each measure gives nothing where it is undefined. */
import { rootMeanSquare } from "../audio/samples.js";
import { BIN_COUNT, FFT_SIZE, hann, loadStft, powerOf } from "../audio/stft.js";
import { average, range } from "../base/collections.js";

/** About the power of 16-bit rounding in a bin, so that digital silence is not infinitely far from everything. */
const POWER_FLOOR = 1e-8;
const STEPS_BEFORE_JOIN = 320;

const ifFinite = (value: number): number | undefined => (Number.isFinite(value) ? value : undefined);

/** In dB. */
export function signalToNoise(clean: Float32Array, changed: Float32Array): number | undefined {
  return ifFinite(
    20 * Math.log10(rootMeanSquare(clean) / rootMeanSquare(changed.map((sample, i) => sample - clean[i]))),
  );
}

/** In dB: the root mean square over frequency of the difference in level, averaged over frames. */
export async function logSpectralDistance(clean: Float32Array, changed: Float32Array): Promise<number> {
  const stft = await loadStft(hann(FFT_SIZE));
  const hop = FFT_SIZE / 2;
  return average(
    range(Math.floor(clean.length / hop) + 1).map((frame) => {
      const [a, b] = [clean, changed].map((samples) => powerOf(stft.analyse(samples, frame * hop)));
      let sum = 0;
      for (let k = 0; k < BIN_COUNT; k++) sum += Math.log10((a[k] + POWER_FLOOR) / (b[k] + POWER_FLOOR)) ** 2;
      return 10 * Math.sqrt(sum / BIN_COUNT);
    }),
  );
}

/** The step into the padding at sample `join`, and its ratio to the usual step in the 20 ms before. */
export function jumpAt(padded: Float32Array, join: number): { jump: number; jumpRatio?: number } {
  const before = padded.subarray(Math.max(0, join - STEPS_BEFORE_JOIN - 1), join);
  const jump = Math.abs(padded[join] - padded[join - 1]);
  return {
    jump,
    jumpRatio: ifFinite(jump / rootMeanSquare(before.subarray(1).map((sample, i) => sample - before[i]))),
  };
}
