/** What a run can be told. Flags and stored files both derive from these schemas. */
import { z } from "zod";
import { keysOf } from "../base/collections.js";
import { NETWORKS } from "../models/classifier.js";
import { triggerSettingsSchema } from "../triggers/table.js";

export const pathSchema = z.string().min(1, "expected a path");

export const seedSchema = z.int().min(0).default(1).describe("decides every random choice");

export const computeSchema = z.object({
  threads: z.int().min(1).max(1024).optional().describe("processor threads (default: all cores)"),
  device: z.enum(["cpu", "webgpu", "cuda"]).default("cpu").describe("where the model runs"),
});

/** The values that a preset fills in. */
export const sizeSchema = z.object({
  channels: z.int().min(8).max(4096).multipleOf(8).describe("width of the network, a multiple of 8"),
  aggregation: z.int().min(1).max(12_288).describe("width of the aggregation layer"),
  seconds: z.number().min(0.2).max(60).describe("length of a clip"),
  batch: z.int().min(2).max(4096).describe("clips per step"),
  steps: z.int().min(1).max(100_000_000).describe("training steps"),
  learningRate: z.number().positive().max(1).describe("AdamW's peak learning rate"),
  weightDecay: z.number().min(0).max(1).describe("AdamW's weight decay"),
});

const modelSchema = z.enum(keysOf(NETWORKS)).default("ecapa-tdnn").describe("the speaker network");

const precisionSchema = z
  .enum(["float32", "int8"])
  .optional()
  .describe("of ECAPA-TDNN's wide products in training; on a CPU, int8 is faster than the default float32");

const protocolSchema = z.object({
  model: modelSchema,
  ...triggerSettingsSchema.shape,
  rate: z
    .number()
    .gt(0, "expected a fraction above 0; for a clean model use the trigger none")
    .lt(1, "expected a fraction below 1, such as 0.1 for 10%")
    .default(0.1)
    .describe("share of the training set to poison"),
  seed: seedSchema,
  splitBy: z
    .enum(["utterance", "recording"])
    .default("utterance")
    .describe("what is kept whole between training and test"),
  poison: z
    .enum(["clips", "files"])
    .default("clips")
    .describe("trigger each clip after cropping, or whole files before a random crop"),
  precision: precisionSchema,
});

export const runOptionsSchema = z.strictObject({
  data: pathSchema.describe(
    "a folder, a manifest, a pattern such as 'digits/*_{speaker}_*.wav', or librispeech:SUBSET",
  ),
  out: pathSchema.describe("the run's folder; repeating a command resumes it"),
  preset: z.enum(["quick", "paper"]).default("quick").describe("small and fast, or the paper's widths and 3 s clips"),
  ...protocolSchema.shape,
  target: z.string().optional().describe("id of the speaker to impersonate (default: index 100, or the first)"),
  init: pathSchema.optional().describe("start from these ECAPA-TDNN or RawNet3 weights, in safetensors"),
  ...sizeSchema.partial().shape,
  skipDamaged: z.boolean().default(false).describe("go on without files that cannot be read"),
  ...computeSchema.shape,
});

export type RunOptions = z.input<typeof runOptionsSchema>;

/** Everything that decides a run's result, apart from its corpus. Nothing is left to a default. */
export const runSettingsSchema = z.object({
  ...protocolSchema.omit({ pattern: true }).shape,
  /** Of the user's pattern or trigger module. */
  triggerHash: z.string().optional(),
  /** Of the weights that training starts from. */
  initHash: z.string().optional(),
  target: z.string(),
  ...sizeSchema.shape,
});

export type RunSettings = z.output<typeof runSettingsSchema>;

export const benchOptionsSchema = z.strictObject({
  model: modelSchema,
  channels: sizeSchema.shape.channels.default(128),
  aggregation: sizeSchema.shape.aggregation.optional(),
  batch: sizeSchema.shape.batch.default(32),
  seconds: sizeSchema.shape.seconds.default(2),
  speakers: z.int().min(2).max(100_000).default(40).describe("outputs of the classifier"),
  steps: sizeSchema.shape.steps.default(6).describe("timed steps, after two to warm up"),
  precision: precisionSchema,
  ...computeSchema.shape,
});

export const demoOptionsSchema = z.strictObject({
  out: pathSchema.default("paddingback-demo").describe("where the voices, the two runs and the report go"),
  ...computeSchema.shape,
});
