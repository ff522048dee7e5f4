/** A training in progress, as one safetensors file. */
import { existsSync } from "node:fs";
import { about, InputError } from "../base/errors.js";
import { readInput, writeAtomically } from "../base/files.js";
import { FORMAT_VERSION } from "../base/schema.js";
import { decodeSafetensors, encodeSafetensors } from "../models/safetensors.js";
import { checkWeights, weightAt } from "../models/weights.js";
import { STATE_PARTS, type TrainingState } from "./state.js";

export interface Checkpoint {
  state: TrainingState;
  /** One for each step taken. */
  losses: number[];
}

export function saveCheckpoint(path: string, { state, losses }: Checkpoint): void {
  const tensors = new Map(
    Object.entries({ ...state, losses: { shape: [losses.length], data: Float32Array.from(losses) } }),
  );
  writeAtomically(path, encodeSafetensors({ tensors, metadata: { formatVersion: String(FORMAT_VERSION) } }));
}

/** The stored checkpoint, or `fresh` if there is none. */
export async function resumeFrom(path: string | undefined, fresh: TrainingState): Promise<Checkpoint> {
  if (path === undefined || !existsSync(path)) return { state: fresh, losses: [] };
  const bytes = readInput(path);
  return about(`${path} (delete it to train from the start)`, () => {
    const { tensors, metadata } = decodeSafetensors(bytes);
    if (metadata.formatVersion !== String(FORMAT_VERSION))
      throw new InputError(`unknown format version ${metadata.formatVersion}`);
    const losses = [...weightAt(tensors, "losses").data];
    tensors.delete("losses");
    checkWeights(
      STATE_PARTS.map((key) => ({ key, shape: fresh[key].shape })),
      tensors,
    );
    return { state: Object.fromEntries(tensors) as TrainingState, losses };
  });
}
