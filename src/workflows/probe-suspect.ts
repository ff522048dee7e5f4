/** A run, an ONNX file or bare weights, as the ONNX model that a probe runs. */

import { createHash } from "node:crypto";
import { statSync } from "node:fs";
import { readInput } from "../base/files.js";
import { speakersIn } from "../models/foreign.js";
import { loadTrunk, withNewHead } from "../models/pretrained.js";
import { embeddingOnnx, inferenceOnnx } from "../models/scorer.js";
import { filesOf, loadRun } from "./run-folder.js";

interface Suspect {
  onnx: string | Uint8Array;
  sha256: string;
  classNames?: string[];
  seconds?: number;
}

export async function loadSuspect(path: string): Promise<Suspect> {
  const sha256 = (bytes: Uint8Array): string => createHash("sha256").update(bytes).digest("hex");
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) {
    const { record, model } = await loadRun(path);
    return {
      onnx: inferenceOnnx(model),
      sha256: sha256(readInput(filesOf(path).weights)),
      classNames: record.speakers,
      seconds: record.settings.seconds,
    };
  }
  const bytes = readInput(path);
  if (/\.safetensors$/i.test(path))
    return { onnx: embeddingOnnx(withNewHead(await loadTrunk(path), 2, 0)), sha256: sha256(bytes) };
  return { onnx: path, sha256: sha256(bytes), classNames: speakersIn(bytes) };
}
