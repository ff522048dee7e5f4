/** Audio files to 16 kHz mono samples, and back. */
import { extname } from "node:path";
import { about, InputError } from "../base/errors.js";
import { readInput, writeAtomically } from "../base/files.js";
import { decodeFlac, encodeFlac } from "./flac.js";
import { loadResampler } from "./resample.js";
import { type Recording, SAMPLE_RATE } from "./samples.js";
import { decodeWav, encodeWav } from "./wav.js";

export const AUDIO_EXTENSIONS = [".flac", ".wav"];

export interface Audio {
  /** Mono at 16 kHz. */
  samples: Float32Array;
  /** What the file held before conversion. */
  sourceRate: number;
  sourceChannels: number;
}

function decode(bytes: Buffer): Recording | Promise<Recording> {
  const magic = bytes.toString("latin1", 0, 12);
  if (/^(RIFF|RIFX|RF64).{4}WAVE/s.test(magic)) return decodeWav(bytes);
  if (magic.startsWith("fLaC")) return decodeFlac(bytes);
  throw new InputError(bytes.length === 0 ? "the file is empty" : "not a WAV or FLAC file");
}

/** At the file's own rate. A damaged file is refused, never read in part. */
export async function readRecording(path: string): Promise<Recording> {
  const bytes = readInput(path);
  return about(path, () => decode(bytes));
}

export async function readAudio(path: string): Promise<Audio> {
  const { samples, sampleRate, channels } = await readRecording(path);
  return {
    samples: sampleRate === SAMPLE_RATE ? samples : (await loadResampler())(samples, sampleRate, SAMPLE_RATE),
    sourceRate: sampleRate,
    sourceChannels: channels,
  };
}

/** WAV is 32-bit float unless `bits` is 16. FLAC is always 16-bit. */
export async function writeAudio(path: string, samples: Float32Array, bits?: 16 | 32): Promise<void> {
  const extension = extname(path).toLowerCase();
  if (!AUDIO_EXTENSIONS.includes(extension)) throw new InputError(`${path}: an audio output must end in .wav or .flac`);
  if (extension === ".flac" && bits === 32)
    throw new InputError(`${path}: FLAC is written with 16 bits; use .wav for 32`);
  writeAtomically(path, extension === ".flac" ? await encodeFlac(samples) : encodeWav(samples, bits ?? 32));
}
