import { z } from "zod";
import type { Candidate } from "../audit/sweep.js";
import type { Random } from "../base/random.js";
import type { ClipSource } from "../corpus/clips.js";
import type { Model } from "../models/weights.js";
import { evaluationSchema } from "../training/evaluate.js";

export const defenceSettingsSchema = z.object({
  epochs: z.int().min(1).max(1000).default(10).describe("fine-tune, unlearn: passes over the clean data"),
  learningRate: z
    .number()
    .positive()
    .max(1)
    .optional()
    .describe("fine-tune, unlearn: peak learning rate (default: a tenth of the run's)"),
  ratio: z.number().min(0).max(1).default(0.5).describe("prune: the share of neurons removed in the result"),
});

export type DefenceSettings = z.output<typeof defenceSettingsSchema>;

/** All that a defender has. The trigger, the target, the answer key and the test set are not among it. */
export interface DefenceContext {
  model: Model;
  /** The run's validation clips: never poisoned, never tested on. */
  clean: ClipSource;
  settings: DefenceSettings;
  /** The embedding of each clean clip. */
  embeddings(model: Model): Promise<Float32Array[]>;
  /** What a probe with the clean clips finds to set the model off. */
  findTriggers(model: Model): Promise<Candidate[]>;
  /** Trains all layers on the clean clips, each passed through `alter` if given, and gives the model after each epoch. */
  fineTune(
    model: Model,
    epochs: number,
    alter?: (samples: Float32Array, random: Random) => Float32Array,
  ): Promise<Model[]>;
}

/** One strength of a defence. Each is measured. */
export interface Stage {
  /** Such as the epoch or the share pruned. */
  amount: number;
  /** The repaired model. The run's own unless given. */
  model?: Model;
  /** Applied to each clip before the model hears it. */
  cleanInput?: (samples: Float32Array) => Float32Array;
  /** Marks the stage reported as `after`. The last one otherwise. */
  isResult?: boolean;
}

export type Defence = (context: DefenceContext) => AsyncIterable<Stage>;

export const defenceResultSchema = z.object({
  defence: z.string(),
  /** What a stage's amount counts. */
  unit: z.string(),
  cleanClips: z.int(),
  before: evaluationSchema,
  after: evaluationSchema,
  /** The amount at which `after` was measured. */
  amount: z.number(),
  /** `dacc` and `dasr` are the BA and the ASR lost since `before`, as fractions. */
  stages: z.array(
    z.object({
      amount: z.number(),
      benignAccuracy: z.number(),
      attackSuccessRate: z.number(),
      dacc: z.number(),
      dasr: z.number(),
    }),
  ),
});

export type DefenceResult = z.infer<typeof defenceResultSchema>;
