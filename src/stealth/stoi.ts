/** Short-time objective intelligibility (Taal, Hendriks, Heusdens and Jensen, 2011). */
import { loadResampler } from "../audio/resample.js";
import { rootMeanSquare, SAMPLE_RATE } from "../audio/samples.js";
import { FFT_SIZE, loadStft, powerOf } from "../audio/stft.js";
import { average, range } from "../base/collections.js";

const [RATE, FRAME, HOP] = [10_000, 256, 128];
const [BANDS, LOWEST_HZ, SEGMENT] = [15, 150, 30];
const SPEECH_RANGE = 10 ** (-40 / 20);
/** Keeps the signal-to-distortion ratio above −15 dB. */
const CLIP_FACTOR = 1 + 10 ** (15 / 20);
const TINY = 1e-20;

/** A Hann window without its two zeros. */
const WINDOW = new Float32Array(FRAME).map((_, i) => Math.sin((Math.PI * (i + 1)) / (FRAME + 1)) ** 2);
const BAND_EDGES = range(BANDS + 1).map((band) =>
  Math.round((LOWEST_HZ * 2 ** ((2 * band - 1) / 6) * FFT_SIZE) / RATE),
);

const frameStarts = (length: number): number[] =>
  range(Math.max(0, Math.ceil((length - FRAME) / HOP))).map((i) => i * HOP);
const frameAt = (samples: Float32Array, start: number): Float32Array =>
  WINDOW.map((weight, i) => weight * samples[start + i]);

/** Both signals without the frames in which the clean one is silent. */
function withoutSilence(clean: Float32Array, changed: Float32Array): Float32Array[] {
  const starts = frameStarts(clean.length);
  const levels = starts.map((start) => rootMeanSquare(frameAt(clean, start)));
  const floor = SPEECH_RANGE * levels.reduce((a, b) => Math.max(a, b), 0);
  const kept = starts.filter((_, i) => levels[i] > floor);
  return [clean, changed].map((samples) => {
    const joined = new Float32Array((kept.length - 1) * HOP + FRAME);
    for (const [index, start] of kept.entries()) {
      for (let i = 0; i < FRAME; i++) joined[index * HOP + i] += WINDOW[i] * samples[start + i];
    }
    return joined;
  });
}

/** Over one segment of one band, after scaling and clipping the changed envelope to the clean one. */
function correlation(clean: Float32Array, changed: Float32Array): number {
  const gain = rootMeanSquare(clean) / (rootMeanSquare(changed) + TINY);
  let [sumX, sumY, sumXX, sumYY, sumXY] = [0, 0, 0, 0, 0];
  for (let i = 0; i < SEGMENT; i++) {
    const x = clean[i];
    const y = Math.min(gain * changed[i], CLIP_FACTOR * x);
    sumX += x;
    sumY += y;
    sumXX += x * x;
    sumYY += y * y;
    sumXY += x * y;
  }
  const spreads = (sumXX - (sumX * sumX) / SEGMENT) * (sumYY - (sumY * sumY) / SEGMENT);
  return spreads > 0 ? (sumXY - (sumX * sumY) / SEGMENT) / Math.sqrt(spreads) : 0;
}

/** Near 1 where the change costs no intelligibility. Nothing if there is under 0.4 s of speech. */
export async function stoi(clean: Float32Array, changed: Float32Array): Promise<number | undefined> {
  const centred = new Float32Array(FFT_SIZE);
  centred.set(WINDOW, (FFT_SIZE - FRAME) / 2);
  const [stft, resample] = await Promise.all([loadStft(centred), loadResampler()]);

  const [x, y] = withoutSilence(resample(clean, SAMPLE_RATE, RATE), resample(changed, SAMPLE_RATE, RATE)).map(
    (samples) => {
      const powers = frameStarts(samples.length).map((start) => powerOf(stft.analyse(samples, start + FRAME / 2)));
      const envelope = (band: number): number[] =>
        powers.map((power) =>
          Math.sqrt(power.subarray(BAND_EDGES[band], BAND_EDGES[band + 1]).reduce((a, b) => a + b)),
        );
      return range(BANDS).map((band) => Float32Array.from(envelope(band)));
    },
  );
  const segments = range(Math.max(0, x[0].length - SEGMENT + 1));
  if (segments.length === 0) return undefined;
  return average(
    range(BANDS).flatMap((band) =>
      segments.map((at) => correlation(x[band].subarray(at, at + SEGMENT), y[band].subarray(at, at + SEGMENT))),
    ),
  );
}
