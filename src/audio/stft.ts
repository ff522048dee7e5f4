/** The short-time Fourier transform, 512 points a frame, on PFFFT. */
import { once } from "../base/collections.js";

export const FFT_SIZE = 512;
export const BIN_COUNT = FFT_SIZE / 2;
const [REAL, FORWARD, BACKWARD] = [0, 0, 1];

/** Bin k's real part is at 2k and its imaginary part at 2k + 1, except that index 1 holds the Nyquist bin. */
export type Spectrum = Float32Array;

export interface Stft {
  /** The frame around `centre`. Past either end the signal is mirrored. */
  analyse(samples: Float32Array, centre: number): Spectrum;
  /** Weighted overlap-add of the frames centred on 0, hop, 2·hop and so on. */
  synthesise(length: number, hop: number, spectrumAt: (centre: number) => Spectrum): Float32Array;
}

/** A periodic Hann window of `length` in the middle of a frame. */
export function hann(length: number): Float32Array {
  const window = new Float32Array(FFT_SIZE);
  for (let i = 0; i < length; i++) window[((FFT_SIZE - length) >> 1) + i] = Math.sin((Math.PI * i) / length) ** 2;
  return window;
}

/** Bins 0 to 255. */
export function powerOf(spectrum: Spectrum): Float32Array {
  const power = new Float32Array(BIN_COUNT);
  power[0] = spectrum[0] ** 2;
  for (let k = 1; k < BIN_COUNT; k++) power[k] = spectrum[2 * k] ** 2 + spectrum[2 * k + 1] ** 2;
  return power;
}

function mirrored(index: number, length: number): number {
  const period = Math.max(1, 2 * length - 2);
  const folded = Math.abs(index) % period;
  return folded < length ? folded : period - folded;
}

/** A frame of the library's memory, transformed in place. That memory never grows, so the view stays valid. */
const loadFft = once(async () => {
  const { default: load } = await import("@echogarden/pffft-wasm/simd");
  const pffft = await load();
  const setup = pffft._pffft_new_setup(FFT_SIZE, REAL);
  const [data, work] = [0, 1].map(() => pffft._pffft_aligned_malloc(4 * FFT_SIZE));
  return {
    frame: pffft.HEAPF32.subarray(data / 4, data / 4 + FFT_SIZE),
    transform: (direction: number) => pffft._pffft_transform_ordered(setup, data, data, work, direction),
  };
});

export async function loadStft(window: Float32Array): Promise<Stft> {
  const { frame, transform } = await loadFft();
  return {
    analyse(samples, centre) {
      const first = centre - FFT_SIZE / 2;
      const isInside = first >= 0 && first + FFT_SIZE <= samples.length;
      for (let i = 0; i < FFT_SIZE; i++)
        frame[i] = window[i] * samples[isInside ? first + i : mirrored(first + i, samples.length)];
      transform(FORWARD);
      return frame.slice();
    },
    synthesise(length, hop, spectrumAt) {
      const [sum, weight] = [new Float32Array(length), new Float32Array(length)];
      for (let centre = 0; centre <= length; centre += hop) {
        frame.set(spectrumAt(centre));
        transform(BACKWARD);
        const first = centre - FFT_SIZE / 2;
        for (let i = Math.max(0, -first), end = Math.min(FFT_SIZE, length - first); i < end; i++) {
          sum[first + i] += window[i] * frame[i];
          weight[first + i] += window[i] * window[i];
        }
      }
      for (let i = 0; i < length; i++) sum[i] /= weight[i] * FFT_SIZE;
      return sum;
    },
  };
}
