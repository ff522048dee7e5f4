/** NIST SPHERE in: lines of `name -type value` in a header of a stated size, then the samples. */
import { InputError } from "../base/errors.js";
import { decodePcm } from "./pcm.js";
import { type Recording, UnsupportedFormat } from "./samples.js";

/** The magic line and the line that gives the header's size. */
const OPENING_BYTES = 16;
const MOST_HEADER_BYTES = 65_536;

export function decodeSphere(bytes: Buffer): Recording {
  const headerBytes = Number(bytes.toString("latin1", 8, OPENING_BYTES));
  if (!Number.isInteger(headerBytes) || headerBytes < OPENING_BYTES || headerBytes > MOST_HEADER_BYTES)
    throw new InputError("cut short or damaged in its header");
  const lines = bytes.toString("latin1", OPENING_BYTES, headerBytes).split("\n");
  const fields = new Map(lines.map((line) => line.trim().split(/\s+/)).map(([name, , value]) => [name, value]));
  const count = (name: string, least: number): number => {
    const value = Number(fields.get(name));
    if (!Number.isInteger(value) || value < least) throw new InputError(`its header has no valid ${name}`);
    return value;
  };

  const coding = (fields.get("sample_coding") ?? "pcm").replace(/^mu-law$/, "ulaw");
  const [frames, channels] = [count("sample_count", 0), count("channel_count", 1)];
  const width = coding === "ulaw" ? 1 : count("sample_n_bytes", 1);
  const order = fields.get("sample_byte_format") ?? "";
  if (!["pcm", "ulaw"].includes(coding)) throw new UnsupportedFormat(`its samples are coded as ${coding}`);
  if (width > 1 && !/^(01|012|0123|10|210|3210)$/.test(order))
    throw new InputError("its header has no valid sample_byte_format");

  const data = bytes.subarray(headerBytes);
  const expected = frames * channels * width;
  if (data.length !== expected)
    throw new InputError(`cut short or damaged: it should hold ${expected} bytes of audio, found ${data.length}`);
  const encoding = { coding, width, little: order.startsWith("0"), channels, sampleRate: count("sample_rate", 1) };
  return decodePcm(new DataView(data.buffer, data.byteOffset, data.length), encoding);
}
