/** Plays the clip faster, then stretches it back with a phase vocoder locked to peaks (Laroche and Dolson, 1999). */
import { loadResampler } from "../../audio/resample.js";
import { SAMPLE_RATE } from "../../audio/samples.js";
import { BIN_COUNT, FFT_SIZE, hann, loadStft, powerOf, type Spectrum, type Stft } from "../../audio/stft.js";
import type { Effect } from "./level.js";

const HOP = FFT_SIZE / 4;
const TURN = 2 * Math.PI;

const phaseAt = (spectrum: Spectrum, k: number): number => Math.atan2(spectrum[2 * k + 1], spectrum[2 * k]);

/** Each peak with the bins of its hill, from one valley to the next. */
function* hills(power: Float32Array): Generator<[first: number, peak: number, last: number]> {
  for (let first = 1; first < BIN_COUNT; ) {
    let peak = first;
    while (peak + 1 < BIN_COUNT && power[peak + 1] >= power[peak]) peak++;
    let last = peak;
    while (last + 1 < BIN_COUNT && power[last + 1] < power[last]) last++;
    yield [first, peak, last];
    first = last + 1;
  }
}

function stretch(stft: Stft, samples: Float32Array, length: number): Float32Array {
  // How far each bin's output phase is ahead of its input phase.
  const lead = new Float64Array(BIN_COUNT);
  let previous: { spectrum: Spectrum; centre: number } | undefined;
  return stft.synthesise(length, HOP, (outputCentre) => {
    const centre = Math.round((outputCentre * samples.length) / length);
    const spectrum = stft.analyse(samples, centre);
    const rotated = spectrum.slice();
    if (previous) {
      const hop = centre - previous.centre;
      for (const [first, peak, last] of hills(powerOf(spectrum))) {
        const nominal = (TURN * peak) / FFT_SIZE;
        const excess = phaseAt(spectrum, peak) - phaseAt(previous.spectrum, peak) - nominal * hop;
        const frequency = nominal + (excess - TURN * Math.round(excess / TURN)) / hop;
        const angle = (lead[peak] + frequency * (HOP - hop)) % TURN;
        const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
        for (let k = first; k <= last; k++) {
          lead[k] = angle;
          rotated[2 * k] = cos * spectrum[2 * k] - sin * spectrum[2 * k + 1];
          rotated[2 * k + 1] = sin * spectrum[2 * k] + cos * spectrum[2 * k + 1];
        }
      }
    }
    previous = { spectrum, centre };
    return rotated;
  });
}

export async function pitchShift(semitones: number): Promise<Effect> {
  const [stft, resample] = await Promise.all([loadStft(hann(FFT_SIZE)), loadResampler()]);
  const slowerRate = Math.round(SAMPLE_RATE / 2 ** (semitones / 12));
  return (samples) => stretch(stft, resample(samples, SAMPLE_RATE, slowerRate), samples.length);
}
