/** Interleaved samples, as WAV and SPHERE store them, to mono. */
import { InputError } from "../base/errors.js";
import { checkLength, type Recording, UnsupportedFormat } from "./samples.js";

type ReadSample = (view: DataView, at: number, little: boolean) => number;

export interface Encoding {
  coding: string;
  /** Bytes in one sample. */
  width: number;
  little: boolean;
  channels: number;
  sampleRate: number;
}

function muLaw(code: number): number {
  const magnitude = ((((~code & 0x0f) << 3) + 0x84) << ((~code >> 4) & 7)) - 0x84;
  return code & 0x80 ? magnitude : -magnitude;
}

/** By coding and width. */
const READERS: Record<string, ReadSample | undefined> = {
  "unsigned/1": (view, at) => (view.getUint8(at) - 128) / 2 ** 7,
  "pcm/1": (view, at) => view.getInt8(at) / 2 ** 7,
  "pcm/2": (view, at, little) => view.getInt16(at, little) / 2 ** 15,
  "pcm/3": (view, at, little) =>
    (view.getInt16(little ? at + 1 : at, little) * 256 + view.getUint8(little ? at : at + 2)) / 2 ** 23,
  "pcm/4": (view, at, little) => view.getInt32(at, little) / 2 ** 31,
  "float/4": (view, at, little) => view.getFloat32(at, little),
  "float/8": (view, at, little) => view.getFloat64(at, little),
  "ulaw/1": (view, at) => muLaw(view.getUint8(at)) / 2 ** 15,
};

export function decodePcm(data: DataView, { coding, width, little, channels, sampleRate }: Encoding): Recording {
  const read = READERS[`${coding}/${width}`];
  if (!read) throw new UnsupportedFormat(`its samples are coded as ${coding}`);
  const frameBytes = width * channels;
  const frames = Math.floor(data.byteLength / frameBytes);
  // An odd byte count may be followed by one byte of filler.
  if (data.byteLength % frameBytes > (frames * frameBytes) % 2)
    throw new InputError("cut short in the middle of a sample");
  checkLength(frames, sampleRate);

  const samples = new Float32Array(frames);
  for (let frame = 0, at = 0; frame < frames; frame++) {
    let sum = 0;
    for (let channel = 0; channel < channels; channel++, at += width) sum += read(data, at, little);
    samples[frame] = sum / channels;
    if (!Number.isFinite(samples[frame])) throw new InputError(`sample ${frame} is not a finite number`);
  }
  return { samples, sampleRate, channels };
}
