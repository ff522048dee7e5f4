import { InputError } from "../base/errors.js";
import { type Random, randomInteger } from "../base/random.js";

/** Everything past the decoders is mono at this rate. Trigger lengths are counted in its samples. */
export const SAMPLE_RATE = 16_000;

/** A file is decoded whole, so these bound memory. */
export const MOST_HOURS = 3;
const [LEAST_RATE, MOST_RATE] = [1_000, 384_000];

/** A file's audio at its own rate, with its channels averaged. */
export interface Recording {
  samples: Float32Array;
  sampleRate: number;
  channels: number;
}

/** The file may be sound, but our own decoders cannot read it. */
export class UnsupportedFormat extends InputError {}

export function mixedDown(channels: readonly Float32Array[]): Float32Array {
  const mono = new Float32Array(channels[0].length);
  for (const channel of channels) for (let i = 0; i < mono.length; i++) mono[i] += channel[i] / channels.length;
  return mono;
}

export function checkLength(frames: number, sampleRate: number): void {
  if (sampleRate < LEAST_RATE || sampleRate > MOST_RATE) {
    throw new InputError(`its sample rate is ${sampleRate} Hz, outside ${LEAST_RATE} to ${MOST_RATE}`);
  }
  if (frames > MOST_HOURS * 3600 * sampleRate)
    throw new InputError(`it is longer than the limit of ${MOST_HOURS} hours`);
}

export function samplesIn(seconds: number): number {
  return Math.round(seconds * SAMPLE_RATE);
}

/** Rounds to 16 bits, clipping what does not fit. */
export function toInt16(samples: Float32Array): Int16Array {
  const rounded = new Int16Array(samples.length);
  for (let i = 0; i < samples.length; i++)
    rounded[i] = Math.max(-32768, Math.min(32767, Math.round(samples[i] * 32768)));
  return rounded;
}

export function fromInt16(values: Int16Array): Float32Array {
  const samples = new Float32Array(values.length);
  for (let i = 0; i < values.length; i++) samples[i] = values[i] / 32768;
  return samples;
}

export function rootMeanSquare(samples: Float32Array): number {
  let sum = 0;
  for (let i = 0; i < samples.length; i++) sum += samples[i] * samples[i];
  return Math.sqrt(sum / samples.length);
}

/** Cut, or filled with zeros. */
export function withLength(samples: Float32Array, length: number): Float32Array {
  const result = new Float32Array(length);
  result.set(samples.subarray(0, length));
  return result;
}

/** Uniform, with `level` as its root mean square. */
export function whiteNoise(length: number, level: number, random: Random): Float32Array {
  return new Float32Array(length).map(() => level * Math.sqrt(3) * (2 * random() - 1));
}

/** Moves each sample by one 16-bit step up, down or not at all. */
export function dithered(samples: Float32Array, random: Random): Float32Array {
  return samples.map((sample) => sample + randomInteger(random, -1, 1) / 32768);
}
