/** Audio files to 16 kHz mono samples, and back. */
import { extname } from "node:path";
import { about, InputError } from "../base/errors.js";
import { readInput, writeAtomically } from "../base/files.js";
import { decodeWithFfmpeg } from "./ffmpeg.js";
import { decodeFlac, encodeFlac } from "./flac.js";
import { decodeMp3, isMp3 } from "./mp3.js";
import { loadResampler } from "./resample.js";
import { type Recording, SAMPLE_RATE, UnsupportedFormat } from "./samples.js";
import { decodeSphere } from "./sphere.js";
import { decodeWav, encodeWav } from "./wav.js";

const WRITTEN_EXTENSIONS = [".flac", ".wav"];

/** What counts as audio in a folder. The decoder goes by a file's content, not by its name. */
export const AUDIO_EXTENSIONS =
  "flac wav wave mp3 sph wv1 wv2 aac aif aifc aiff amr au caf m4a mka mp4 oga ogg opus w64 webm wma wv"
    .split(" ")
    .map((extension) => `.${extension}`);

export interface Audio {
  /** Mono at 16 kHz. */
  samples: Float32Array;
  /** What the file held before conversion. */
  sourceRate: number;
  sourceChannels: number;
}

/** An ID3 tag has a header of ten bytes, which ends with the size of the rest in digits of seven bits. */
function withoutTags(bytes: Buffer): Buffer {
  let rest = bytes;
  while (rest.toString("latin1", 0, 3) === "ID3") {
    rest = rest.subarray(10 + rest.subarray(6, 10).reduce((size, digit) => 128 * size + digit, 0));
    // Some taggers leave zeros that the size does not count.
    const next = rest.findIndex((byte) => byte !== 0);
    if (next < 0) throw new InputError("cut short in its tag");
    rest = rest.subarray(next);
  }
  return rest;
}

function decode(bytes: Buffer): Recording | Promise<Recording> {
  const magic = bytes.toString("latin1", 0, 12);
  if (/^(RIFF|RIFX|RF64).{4}WAVE/s.test(magic)) return decodeWav(bytes);
  if (magic.startsWith("fLaC")) return decodeFlac(bytes);
  if (magic.startsWith("NIST_1A\n")) return decodeSphere(bytes);
  if (isMp3(bytes)) return decodeMp3(bytes);
  if (bytes.length === 0) throw new InputError("the file is empty");
  throw new UnsupportedFormat("it is not WAV, FLAC, MP3 or SPHERE");
}

/** At the file's own rate. A damaged file is refused, never read in part. */
export async function readRecording(path: string): Promise<Recording> {
  const bytes = readInput(path);
  return about(path, async () => {
    try {
      return await decode(withoutTags(bytes));
    } catch (error) {
      if (error instanceof UnsupportedFormat) return decodeWithFfmpeg(path, error.message);
      throw error;
    }
  });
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
  if (!WRITTEN_EXTENSIONS.includes(extension))
    throw new InputError(`${path}: an audio output must end in .wav or .flac`);
  if (extension === ".flac" && bits === 32)
    throw new InputError(`${path}: FLAC is written with 16 bits; use .wav for 32`);
  writeAtomically(path, extension === ".flac" ? await encodeFlac(samples) : encodeWav(samples, bits ?? 32));
}
