/** Brings files into the store, on all cores. */

import { type Audio, readAudio } from "../audio/files.js";
import { range } from "../base/collections.js";
import { InputError } from "../base/errors.js";
import type { Hooks } from "../base/progress.js";
import { type FileJob, forEachFile } from "../base/workers.js";
import { lookUp, type Slot, type StoredAudio, slotFor, store } from "./store.js";

export type Decoded = { stored: StoredAudio } | { damage: string };

/** A fault of the file is a result. A fault of the store, such as a full disk, is thrown. */
async function decodeIntoStore(path: string): Promise<Decoded> {
  let slot: Slot;
  let audio: Audio;
  try {
    slot = slotFor(path);
    audio = await readAudio(path);
  } catch (error) {
    if (error instanceof InputError) return { damage: error.message };
    throw error;
  }
  return { stored: store(slot, audio) };
}

function alreadyDecoded(path: string): Decoded | undefined {
  try {
    const stored = lookUp(slotFor(path));
    return stored && { stored };
  } catch {
    // Decoding will meet the same fault and report it.
    return undefined;
  }
}

export const DECODING: FileJob<Decoded> = { task: "Decoding", perform: decodeIntoStore, script: "#decode-worker" };

export async function decodeAll(paths: readonly string[], threads?: number, hooks: Hooks = {}): Promise<Decoded[]> {
  const results = paths.map(alreadyDecoded);
  const missing = range(paths.length).filter((index) => !results[index]);
  const receive = (result: Decoded, position: number): void => {
    results[missing[position]] = result;
  };
  await forEachFile(
    DECODING,
    missing.map((index) => paths[index]),
    receive,
    { ...hooks, threads },
  );
  return results as Decoded[];
}
