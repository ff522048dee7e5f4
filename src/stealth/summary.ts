/** How noticeable one trigger is, over many clips. */
import { z } from "zod";
import { SAMPLE_RATE } from "../audio/samples.js";
import { average, quantile } from "../base/collections.js";
import type { DetectionChange } from "./detectors.js";
import { jumpAt, logSpectralDistance, signalToNoise } from "./distances.js";
import { stoi } from "./stoi.js";

/** The median and the quartiles over clips. Absent where the measure means nothing for the trigger. */
const spreadSchema = z.object({ median: z.number(), quartiles: z.tuple([z.number(), z.number()]) }).optional();

const signalSchema = z.object({
  snrDb: spreadSchema,
  logSpectralDistanceDb: spreadSchema,
  stoi: spreadSchema,
  addedMs: spreadSchema,
  jump: spreadSchema,
  jumpRatio: spreadSchema,
});

/** The first three are shares of the samples, the others of the clips. */
const detectorSchema = z.object({
  speechBefore: z.number(),
  speechAfter: z.number(),
  relabelled: z.number(),
  otherSegments: z.number(),
  lastWindowFlips: z.number(),
  edgeInPadding: z.number().optional(),
});

const noticeabilitySchema = signalSchema.extend({
  trigger: z.string(),
  detectors: z.record(z.string(), detectorSchema),
});

export type Spread = z.infer<typeof spreadSchema>;
export type Noticeability = z.infer<typeof noticeabilitySchema>;
export type SignalMeasures = Partial<Record<keyof z.infer<typeof signalSchema>, number>>;

/** Padding changes no sample of the clip, so only its length and its join can be measured. */
export async function measureSignal(
  clean: Float32Array,
  changed: Float32Array,
  isAligned: boolean,
): Promise<SignalMeasures> {
  if (changed.length > clean.length) {
    return { addedMs: (1000 * (changed.length - clean.length)) / SAMPLE_RATE, ...jumpAt(changed, clean.length) };
  }
  return {
    snrDb: isAligned ? signalToNoise(clean, changed) : undefined,
    logSpectralDistanceDb: await logSpectralDistance(clean, changed),
    stoi: await stoi(clean, changed),
  };
}

export function summarise(
  trigger: string,
  signals: readonly SignalMeasures[],
  changes: Record<string, DetectionChange[]>,
): Noticeability {
  const spreads = signalSchema.keyof().options.map((measure): [string, Spread] => {
    const values = signals.flatMap((signal) => signal[measure] ?? []);
    if (values.length === 0) return [measure, undefined];
    return [measure, { median: quantile(values, 0.5), quartiles: [quantile(values, 0.25), quantile(values, 0.75)] }];
  });
  const isPadding = signals.some(({ addedMs }) => addedMs !== undefined);
  const detectors = Object.entries(changes).map(([name, perClip]) => {
    const mean = (key: keyof DetectionChange): number => average(perClip.map((change) => Number(change[key])));
    const summary = {
      speechBefore: mean("speechBefore"),
      speechAfter: mean("speechAfter"),
      relabelled: mean("relabelled"),
      otherSegments: mean("hasOtherSegments"),
      lastWindowFlips: mean("hasOtherLastWindow"),
      edgeInPadding: isPadding ? mean("hasEdgeInPadding") : undefined,
    };
    return [name, summary];
  });
  return { trigger, ...Object.fromEntries(spreads), detectors: Object.fromEntries(detectors) };
}

export const stealthResultSchema = z.object({
  clips: z.int(),
  seconds: z.number(),
  triggers: z.array(noticeabilitySchema),
});

export type StealthResult = z.infer<typeof stealthResultSchema>;
