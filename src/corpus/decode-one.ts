import { type Audio, readAudio } from "../audio/files.js";
import { InputError } from "../base/errors.js";
import { lookUp, type Slot, type StoredAudio, slotFor, store } from "./store.js";

export type Decoded = { stored: StoredAudio } | { damage: string };

/** A fault of the file is a result. A fault of the store, such as a full disk, is thrown. */
export async function decodeIntoStore(path: string): Promise<Decoded> {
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

export function alreadyDecoded(path: string): Decoded | undefined {
  try {
    const stored = lookUp(slotFor(path));
    return stored && { stored };
  } catch {
    // Decoding will meet the same fault and report it.
    return undefined;
  }
}
