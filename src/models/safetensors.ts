/** The safetensors format: a length, a JSON header, then raw little-endian numbers. Reading it runs no code. */
import { z } from "zod";
import { bytesOf, keysOf } from "../base/collections.js";
import { InputError } from "../base/errors.js";
import { parseWith } from "../base/schema.js";
import { sizeOf, type Values } from "../graph/tensor.js";

const METADATA = "__metadata__";

function fromHalf(bits: number): number {
  const [exponent, fraction] = [(bits >> 10) & 31, (bits & 1023) / 1024];
  const size =
    exponent === 31 ? Number.NaN : exponent === 0 ? fraction * 2 ** -14 : (1 + fraction) * 2 ** (exponent - 15);
  return bits >> 15 ? -size : size;
}

/** Each type's bytes per value, and how it becomes float32. */
const TYPES = {
  F32: [4, (buffer) => new Float32Array(buffer)],
  F64: [8, (buffer) => Float32Array.from(new Float64Array(buffer))],
  F16: [2, (buffer) => Float32Array.from(new Uint16Array(buffer), fromHalf)],
  BF16: [2, (buffer) => new Float32Array(Uint32Array.from(new Uint16Array(buffer), (bits) => bits << 16).buffer)],
  I64: [8, (buffer) => Float32Array.from(new BigInt64Array(buffer), Number)],
} satisfies Record<string, [number, (buffer: ArrayBuffer) => Float32Array]>;

const count = z.int().nonnegative();
const headerSchema = z
  .object({ [METADATA]: z.record(z.string(), z.string()).optional() })
  .catchall(z.object({ dtype: z.enum(keysOf(TYPES)), shape: z.array(count), data_offsets: z.tuple([count, count]) }));

export interface TensorFile {
  tensors: Map<string, Values>;
  metadata: Record<string, string>;
}

function readHeader(bytes: Buffer): { header: unknown; body: Buffer } {
  try {
    const end = 8 + Number(bytes.readBigUInt64LE(0));
    return { header: JSON.parse(bytes.toString("utf8", 8, end)), body: bytes.subarray(end) };
  } catch {
    throw new InputError("not a safetensors file, or its header is cut short");
  }
}

export function decodeSafetensors(bytes: Buffer): TensorFile {
  const { header, body } = readHeader(bytes);
  const { [METADATA]: metadata = {}, ...entries } = parseWith(headerSchema, header);
  const tensors = new Map<string, Values>();
  let used = 0;
  for (const [key, entry] of Object.entries(entries)) {
    const { dtype, shape, data_offsets: offsets } = entry;
    const stored = body.subarray(...offsets);
    const [width, toFloats] = TYPES[dtype];
    const expected = sizeOf(shape) * width;
    if (stored.length !== expected) {
      throw new InputError(`tensor ${key} has ${stored.length} bytes, but its shape [${shape}] needs ${expected}`);
    }
    used += expected;
    if (used > body.length) throw new InputError(`tensor ${key} overlaps another`);
    const { buffer } = new Uint8Array(stored); // a copy, which is aligned
    tensors.set(key, { shape, data: toFloats(buffer) });
  }
  return { tensors, metadata };
}

export function encodeSafetensors({ tensors, metadata }: TensorFile, integerKeys = new Set<string>()): Buffer {
  const header: Record<string, unknown> = { [METADATA]: metadata };
  // Wider values first keeps every tensor aligned.
  const ordered = [...tensors].sort(([a], [b]) => Number(integerKeys.has(b)) - Number(integerKeys.has(a)));
  let offset = 0;
  const blocks = ordered.map(([key, { shape, data }]) => {
    const isInteger = integerKeys.has(key);
    const block = bytesOf(isInteger ? BigInt64Array.from(data, BigInt) : data);
    header[key] = { dtype: isInteger ? "I64" : "F32", shape, data_offsets: [offset, offset + block.length] };
    offset += block.length;
    return block;
  });
  const json = Buffer.from(JSON.stringify(header));
  const padding = Buffer.alloc(-json.length & 7, " ");
  return Buffer.concat([bytesOf(BigUint64Array.of(BigInt(json.length + padding.length))), json, padding, ...blocks]);
}
