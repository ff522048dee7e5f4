/** WAV in and out. The reader is ours because it must tell a cut-off file from a whole one, to the sample. */
import { bytesOf } from "../base/collections.js";
import { InputError } from "../base/errors.js";
import { decodePcm } from "./pcm.js";
import { type Recording, SAMPLE_RATE, toInt16, UnsupportedFormat } from "./samples.js";

const [PCM, FLOAT, MU_LAW, EXTENSIBLE] = [1, 3, 7, 0xfffe];
const HEADER_BYTES = 44;

const CODINGS = new Map([
  [PCM, "pcm"],
  [FLOAT, "float"],
  [MU_LAW, "ulaw"],
]);

/** A program that writes to a pipe cannot go back for the size, so it leaves 0 or nearly 2³¹ or 2³². */
function isPlaceholder(dataSize: number, riffSize: number, dataStart: number): boolean {
  if (dataSize === 0) return riffSize <= dataStart - 8 || riffSize === 2 ** 32 - 1;
  return Math.abs(dataSize - 2 ** 31) <= 2 ** 16 || dataSize >= 2 ** 32 - 2 ** 16;
}

function findChunks(bytes: Buffer, little: boolean): { format: DataView; data: DataView } {
  const sizeAt = (at: number): number => (little ? bytes.readUInt32LE(at) : bytes.readUInt32BE(at));
  let format: DataView | undefined;
  let longDataSize = 0;
  for (let at = 12; at + 8 <= bytes.length; ) {
    const name = bytes.toString("latin1", at, at + 4);
    const start = at + 8;
    const available = bytes.length - start;
    let size = sizeAt(at + 4);
    if (name === "data" && isPlaceholder(size, sizeAt(4), start)) size = longDataSize || available;
    if (size > available) {
      throw new InputError(
        `cut short: its ${JSON.stringify(name)} chunk should hold ${size} bytes, found ${available}`,
      );
    }
    const chunk = new DataView(bytes.buffer, bytes.byteOffset + start, size);
    if (name === "ds64" && size >= 16) longDataSize = Number(chunk.getBigUint64(8, true));
    if (name === "fmt " && size >= 16) format = chunk;
    if (name === "data") {
      if (!format) throw new InputError("no format chunk comes before its audio");
      return { format, data: chunk };
    }
    at = start + size + (size % 2);
  }
  throw new InputError("cut short: it has no data chunk");
}

export function decodeWav(bytes: Buffer): Recording {
  const little = bytes.toString("latin1", 0, 4) !== "RIFX";
  const { format, data } = findChunks(bytes, little);
  const [declaredTag, channels, frameBytes] = [0, 2, 12].map((at) => format.getUint16(at, little));
  const tag = declaredTag === EXTENSIBLE && format.byteLength >= 28 ? format.getUint32(24, little) : declaredTag;
  const [sampleRate, bits] = [format.getUint32(4, little), format.getUint16(14, little)];
  const width = frameBytes / channels;
  const coding = tag === PCM && width === 1 ? "unsigned" : CODINGS.get(tag);
  if (!coding) throw new UnsupportedFormat(`it is a WAV of format ${tag}`);
  if (!Number.isInteger(width) || width === 0 || bits > 8 * width)
    throw new InputError(`damaged: ${channels} channels of ${bits} bits do not make frames of ${frameBytes} bytes`);
  return decodePcm(data, { coding, width, little, channels, sampleRate });
}

/** Mono at 16 kHz: 16-bit integers or 32-bit floats. */
export function encodeWav(samples: Float32Array, bits: 16 | 32): Buffer {
  const data = bytesOf(bits === 16 ? toInt16(samples) : samples);
  const header = Buffer.alloc(HEADER_BYTES);
  header.write("RIFF....WAVEfmt ");
  header.writeUInt32LE(HEADER_BYTES - 8 + data.length, 4);
  header.writeUInt32LE(16, 16);
  header.writeUInt16LE(bits === 16 ? PCM : FLOAT, 20);
  header.writeUInt16LE(1, 22);
  header.writeUInt32LE(SAMPLE_RATE, 24);
  header.writeUInt32LE((SAMPLE_RATE * bits) / 8, 28);
  header.writeUInt16LE(bits / 8, 32);
  header.writeUInt16LE(bits, 34);
  header.write("data", 36);
  header.writeUInt32LE(data.length, 40);
  return Buffer.concat([header, data]);
}
