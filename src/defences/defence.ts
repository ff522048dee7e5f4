import { z } from "zod";
import type { Response } from "../audit/response.js";
import type { Random } from "../base/random.js";
import type { ClipSource } from "../corpus/clips.js";
import type { Scorer } from "../models/scorer.js";
import type { Model } from "../models/weights.js";
import type { LabelledWaves } from "../training/batches.js";
import { evaluationSchema } from "../training/evaluate.js";

export const defenceSettingsSchema = z.object({
  epochs: z.int().min(1).max(1000).default(10).describe("fine-tune, fine-prune, unlearn: passes over the clean data"),
  learningRate: z
    .number()
    .positive()
    .max(1)
    .optional()
    .describe("fine-tune, fine-prune, unlearn: peak learning rate (default: a tenth of the run's)"),
  ratio: z.number().min(0).max(1).default(0.5).describe("prune: the share of neurons removed in the result"),
  drop: z.number().gt(0).lt(1).default(0.15).describe("spectral, random-filter: the share of the clips dropped"),
  overlays: z.int().min(1).max(1000).default(16).describe("strip: clean clips laid over each input"),
});

export type DefenceSettings = z.output<typeof defenceSettingsSchema>;

export type Alter = (samples: Float32Array, random: Random) => Float32Array;

/** All that a defender has. The trigger, the target, the answer key and the test set are not among it. */
export interface DefenceContext {
  model: Model;
  /** The run's validation clips: never poisoned, never tested on. */
  clean: ClipSource;
  /** The clips that the run trained on, poison included, with the labels that training saw. */
  training: LabelledWaves;
  settings: DefenceSettings;
  /** Seeded by the run. */
  random: Random;
  /** The embedding of each clip; of the clean ones unless others are given. */
  embeddings(model: Model, source?: LabelledWaves): Promise<Float32Array[]>;
  withScorer<T>(model: Model, work: (scorer: Scorer) => Promise<T>): Promise<T>;
  /** What a probe with the clean clips finds to set the model off, and the label that it then gives. */
  findTriggers(model: Model): Promise<Pick<Response, "trigger" | "length" | "identity">[]>;
  /**
   * Trains all layers on the clean clips and any `rehearsed` training clips, each passed through `alter` if given.
   * Gives the model after each epoch.
   */
  fineTune(model: Model, epochs: number, alter?: Alter, rehearsed?: readonly number[]): Promise<Model[]>;
  /** Repeats the run's training from its start, without some clips or with each passed through `alter`. */
  retrain(change?: { without?: readonly number[]; alter?: Alter }): Promise<Model>;
}

/** One strength of a defence. Each is measured. */
export interface Stage {
  /** Such as the epoch or the share pruned. */
  amount: number;
  /** The repaired model. The run's own unless given. */
  model?: Model;
  /** Applied to each clip before the model hears it. */
  cleanInput?: (samples: Float32Array) => Float32Array;
  /** Refuses each clip whose suspicion is above a threshold. */
  reject?: { suspicion(samples: Float32Array, scorer: Scorer): Promise<number>; above: number };
  /** The training clips that a filter left out, to be held against the answer key. */
  dropped?: readonly number[];
  /** Marks the stage reported as `after`. The last one otherwise. */
  isResult?: boolean;
}

export type Defence = (context: DefenceContext) => AsyncIterable<Stage>;

const droppedSchema = z.object({ clips: z.int(), dropped: z.int() });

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
      /** The shares of test clips refused, by a defence that refuses any. */
      rejected: z.object({ clean: z.number(), triggered: z.number() }).optional(),
    }),
  ),
  /** For a filter: what became of the training clips. */
  filter: z.object({ poisoned: droppedSchema, clean: droppedSchema }).optional(),
  /** ASR with other paddings. `after` is measured where `before` is above a half. */
  variants: z
    .array(z.object({ length: z.int(), dither: z.boolean(), before: z.number(), after: z.number().optional() }))
    .optional(),
});

export type DefenceResult = z.infer<typeof defenceResultSchema>;
