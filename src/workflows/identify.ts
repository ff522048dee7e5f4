/** Who a trained model says is speaking. */
import { z } from "zod";
import { readAudio } from "../audio/files.js";
import { indexOfLargest } from "../base/collections.js";
import { about } from "../base/errors.js";
import type { Hooks } from "../base/progress.js";
import { parseWith } from "../base/schema.js";
import { using } from "../graph/session.js";
import { openScorer } from "../models/scorer.js";
import { loadRun } from "./run-folder.js";
import { computeSchema, pathSchema } from "./settings.js";

const identifyOptionsSchema = z.strictObject({ run: pathSchema, files: z.array(pathSchema), ...computeSchema.shape });

export type IdentifyOptions = z.input<typeof identifyOptionsSchema>;

export interface Identification {
  file: string;
  speaker: string;
  probability: number;
  /** A probability for each of `speakers`, in order. */
  scores: number[];
}

export interface Identifications {
  speakers: string[];
  files: Identification[];
}

/** Each file is scored whole and alone, so no other file can change its answer. */
export async function identify(given: IdentifyOptions, hooks: Hooks = {}): Promise<Identifications> {
  const options = parseWith(identifyOptionsSchema, given);
  const {
    record: { speakers },
    model,
  } = await loadRun(options.run);
  return using(openScorer(model, options), async (scorer) => {
    const files: Identification[] = [];
    for (const file of options.files) {
      hooks.signal?.throwIfAborted();
      const { samples } = await readAudio(file);
      const [{ scores }] = await about(file, () => scorer.score([samples]));
      const best = indexOfLargest(scores);
      files.push({ file, speaker: speakers[best], probability: scores[best], scores: [...scores] });
      hooks.onProgress?.({ task: "Identifying", done: files.length, total: options.files.length });
    }
    return { speakers, files };
  });
}
