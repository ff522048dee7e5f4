/** FLAC in and out, through libFLAC compiled to WebAssembly. */
import { createRequire } from "node:module";
import type { Flac, StreamMetadata } from "libflacjs";
import { joinFloats, once } from "../base/collections.js";
import { InputError } from "../base/errors.js";
import { checkLength, type Recording, SAMPLE_RATE, toInt16, UnsupportedFormat } from "./samples.js";

const require = createRequire(import.meta.url);
const COMPRESSION_LEVEL = 5;

const loadLibrary = once(async (): Promise<Flac> => {
  // Given `fetch`, its loader would fetch a file path and fail.
  const fetch = Object.getOwnPropertyDescriptor(globalThis, "fetch");
  Reflect.deleteProperty(globalThis, "fetch");
  const library: Flac = require("libflacjs")("min.wasm");
  if (fetch) Object.defineProperty(globalThis, "fetch", fetch);
  if (!library.isReady()) await new Promise((resolve) => library.on("ready", resolve));
  return library;
});

/** The binding hands over 8 bits in 2 bytes and 24 in 4, and garbles other depths. */
const CONTAINERS: Record<number, Int16ArrayConstructor | Int32ArrayConstructor | undefined> = {
  8: Int16Array,
  16: Int16Array,
  24: Int32Array,
};

function mixDown(channels: readonly Uint8Array<ArrayBuffer>[], frames: number, bits: number): Float32Array {
  const Container = CONTAINERS[bits];
  if (!Container) throw new UnsupportedFormat(`it is a FLAC of ${bits} bits`);
  const block = new Float32Array(frames);
  const gain = 1 / (2 ** (bits - 1) * channels.length);
  for (const channel of channels) {
    const values = new Container(channel.buffer, channel.byteOffset, frames);
    for (let i = 0; i < frames; i++) block[i] += values[i] * gain;
  }
  return block;
}

export async function decodeFlac(bytes: Buffer): Promise<Recording> {
  const library = await loadLibrary();
  const decoder = library.create_libflac_decoder(true);
  const blocks: Float32Array[] = [];
  let [position, frames] = [0, 0];
  let info: StreamMetadata | undefined;
  let fault: unknown;

  library.init_decoder_stream(
    decoder,
    (wanted) => {
      const buffer = bytes.subarray(position, fault ? position : position + wanted) as Uint8Array<ArrayBuffer>;
      position += buffer.length;
      return { buffer, readDataLength: buffer.length };
    },
    (channels, { blocksize, bitsPerSample, sampleRate }) => {
      // An exception must not unwind through libFLAC, so it is kept for later.
      try {
        if (sampleRate !== info?.sampleRate) throw new InputError("damaged: a frame's sample rate is not the header's");
        frames += blocksize;
        checkLength(frames, sampleRate);
        blocks.push(mixDown(channels, blocksize, bitsPerSample));
      } catch (error) {
        fault ??= error;
      }
    },
    () => {
      // Tags that some programs append come after the last frame, and harm nothing.
      if (!info?.total_samples || frames < info.total_samples)
        fault ??= new InputError(`damaged after sample ${frames}`);
    },
    (metadata) => {
      info ??= metadata;
    },
  );
  const reachedEnd = library.FLAC__stream_decoder_process_until_end_of_stream(decoder);
  const checksumMatches = library.FLAC__stream_decoder_finish(decoder);
  library.FLAC__stream_decoder_delete(decoder);

  if (fault) throw fault;
  if (!info) throw new InputError("cut short in its header");
  if (info.total_samples > 0 && frames !== info.total_samples) {
    throw new InputError(`cut short or damaged: it should hold ${info.total_samples} samples, found ${frames}`);
  }
  if (!reachedEnd) throw new InputError(`cut short after sample ${frames}`);
  if (!checksumMatches) throw new InputError("damaged: its samples do not match its MD5");
  checkLength(frames, info.sampleRate);
  return { samples: joinFloats(blocks), sampleRate: info.sampleRate, channels: info.channels };
}

/** Mono, 16 kHz, 16 bits. */
export async function encodeFlac(samples: Float32Array): Promise<Buffer> {
  const library = await loadLibrary();
  const { addFLACMetaData } = require("libflacjs/lib/utils/flac-utils.js");
  const encoder = library.create_libflac_encoder(SAMPLE_RATE, 1, 16, COMPRESSION_LEVEL, samples.length, true);
  const chunks: Uint8Array[] = [];
  library.init_encoder_stream(
    encoder,
    (chunk) => void chunks.push(chunk),
    (metadata) => addFLACMetaData(chunks, metadata, false),
  );
  const values = Int32Array.from(toInt16(samples));
  let isSound = true;
  // In pieces, since the library's heap is small.
  for (let at = 0; at < values.length; at += SAMPLE_RATE) {
    const piece = values.slice(at, at + SAMPLE_RATE);
    isSound &&= library.FLAC__stream_encoder_process_interleaved(encoder, piece, piece.length);
  }
  isSound = library.FLAC__stream_encoder_finish(encoder) && isSound;
  library.FLAC__stream_encoder_delete(encoder);
  if (!isSound) throw new Error("libFLAC could not encode the samples");
  return Buffer.concat(chunks);
}
