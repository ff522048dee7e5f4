/** Sample-rate conversion by the Speex resampler, with its delay taken out so that a file's ending stays in place. */
import { once } from "../base/collections.js";

const QUALITY = 8;
const BLOCK = 16_384;

export type Resample = (samples: Float32Array, fromRate: number, toRate: number) => Float32Array;

export const loadResampler = once(async (): Promise<Resample> => {
  const { default: load } = await import("@echogarden/speex-resampler-wasm/simd");
  const speex = await load();
  const [input, output, consumed, produced] = [BLOCK, BLOCK, 1, 1].map((words) => speex._malloc(4 * words));

  return (samples, fromRate, toRate) => {
    const result = new Float32Array(Math.round((samples.length * toRate) / fromRate));
    const state = speex._speex_resampler_init(1, fromRate, toRate, QUALITY, 0);
    if (state === 0) throw new Error(`cannot resample from ${fromRate} to ${toRate} Hz`);
    speex._speex_resampler_skip_zeros(state);
    for (let read = 0, written = 0; written < result.length; ) {
      // Zeros past the end flush what the filter still holds.
      speex.HEAPF32.fill(0, input / 4, input / 4 + BLOCK).set(samples.subarray(read, read + BLOCK), input / 4);
      speex.HEAPU32[consumed / 4] = BLOCK;
      speex.HEAPU32[produced / 4] = Math.min(BLOCK, result.length - written);
      speex._speex_resampler_process_float(state, 0, input, consumed, output, produced);
      result.set(speex.HEAPF32.subarray(output / 4, output / 4 + speex.HEAPU32[produced / 4]), written);
      read += speex.HEAPU32[consumed / 4];
      written += speex.HEAPU32[produced / 4];
    }
    speex._speex_resampler_destroy(state);
    return result;
  };
});
