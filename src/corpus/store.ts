/**
 * Decoded audio on disk, shared by all runs. Each source file has one entry, written atomically and stamped with
 * the source's size and times, so concurrent runs, crashes and edited files need no locks and no index.
 */

import { closeSync, fstatSync, openSync, readSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Audio } from "../audio/files.js";
import { fromInt16, toInt16 } from "../audio/samples.js";
import { bytesOf } from "../base/collections.js";
import { digest } from "../base/digest.js";
import { InputError } from "../base/errors.js";
import { systemReason, writeAtomically } from "../base/files.js";
import { cacheFolder } from "./cache.js";

/** Raise it when the entries' format or any decoder's output changes. */
const STORE_VERSION = "v1";
/** Each entry starts with its description as JSON, padded to this size. */
const HEADER_BYTES = 256;

export interface Slot {
  entry: string;
  stamp: string;
}

export interface StoredAudio extends Slot, Omit<Audio, "samples"> {
  samples: number;
  /** 2 where 16 bits hold every sample exactly, else 4. */
  width: 2 | 4;
  /** Of the samples, so it survives copying or re-encoding the source. */
  hash: string;
  /** Set where `samples` is only a stretch of the entry: its first sample. */
  offset?: number;
}

export function slotFor(path: string): Slot {
  try {
    const { size, mtimeNs, ctimeNs } = statSync(path, { bigint: true });
    const name = digest(realpathSync.native(path));
    return {
      entry: join(cacheFolder("decoded"), STORE_VERSION, name.slice(0, 2), name),
      stamp: `${size}:${mtimeNs}:${ctimeNs}`,
    };
  } catch (error) {
    throw new InputError(`cannot read ${path}: ${systemReason(error)}`);
  }
}

function withEntry<T>(entry: string, use: (descriptor: number, header: StoredAudio) => T): T {
  const descriptor = openSync(entry, "r");
  try {
    const header = Buffer.alloc(HEADER_BYTES);
    readSync(descriptor, header, 0, HEADER_BYTES, 0);
    return use(descriptor, { ...JSON.parse(header.toString()), entry });
  } finally {
    closeSync(descriptor);
  }
}

/** Nothing if the entry is absent, stale or damaged: decoding again mends all three. */
export function lookUp({ entry, stamp }: Slot): StoredAudio | undefined {
  try {
    return withEntry(entry, (descriptor, stored) => {
      const isWhole = fstatSync(descriptor).size === HEADER_BYTES + stored.samples * stored.width;
      return isWhole && stored.stamp === stamp ? stored : undefined;
    });
  } catch {
    return undefined;
  }
}

function isExact(samples: Float32Array, rounded: Int16Array): boolean {
  for (let i = 0; i < samples.length; i++) if (rounded[i] !== samples[i] * 32768) return false;
  return true;
}

export function store({ entry, stamp }: Slot, { samples, sourceRate, sourceChannels }: Audio): StoredAudio {
  const rounded = toInt16(samples);
  const width = isExact(samples, rounded) ? 2 : 4;
  const body = bytesOf(width === 2 ? rounded : samples);
  const header = { stamp, samples: samples.length, width, hash: digest(body), sourceRate, sourceChannels } as const;
  writeAtomically(entry, Buffer.concat([Buffer.from(JSON.stringify(header).padEnd(HEADER_BYTES)), body]), {
    flush: false,
  });
  return { ...header, entry };
}

export function readSamples(audio: StoredAudio, start = 0, count = audio.samples - start): Float32Array {
  const values = audio.width === 2 ? new Int16Array(count) : new Float32Array(count);
  try {
    withEntry(audio.entry, (descriptor, { hash }) => {
      const read = readSync(
        descriptor,
        values,
        0,
        values.byteLength,
        HEADER_BYTES + ((audio.offset ?? 0) + start) * audio.width,
      );
      if (hash !== audio.hash || read !== values.byteLength) throw new Error("it changed while in use");
    });
  } catch (error) {
    throw new InputError(`cannot read the decoded audio ${audio.entry}: ${systemReason(error)}; repeat the command`);
  }
  return values instanceof Int16Array ? fromInt16(values) : values;
}
