/** Writes a run's model as an ONNX file that needs nothing of ours. */
import { z } from "zod";
import { SAMPLE_RATE } from "../audio/samples.js";
import { writeAtomically } from "../base/files.js";
import { parseWith } from "../base/schema.js";
import { NETWORKS } from "../models/classifier.js";
import { inferenceOnnx } from "../models/scorer.js";
import { loadRun } from "./run-folder.js";
import { pathSchema } from "./settings.js";

const exportOptionsSchema = z.strictObject({
  run: pathSchema,
  output: z.string().regex(/\.onnx$/i, "expected a file name that ends in .onnx"),
});

export type ExportOptions = z.input<typeof exportOptionsSchema>;

export interface Exported {
  output: string;
  bytes: number;
  /** In the order of the `scores` output. */
  speakers: string[];
  leastSamples: number;
}

export async function exportOnnx(given: ExportOptions): Promise<Exported> {
  const { run, output } = parseWith(exportOptionsSchema, given);
  const {
    record: { speakers, settings },
    model,
  } = await loadRun(run);
  const { leastSamples } = NETWORKS[settings.model];
  const metadata = {
    speakers: JSON.stringify(speakers),
    sampleRate: String(SAMPLE_RATE),
    leastSamples: String(leastSamples),
  };
  const bytes = inferenceOnnx(model, metadata);
  writeAtomically(output, bytes);
  return { output, bytes: bytes.length, speakers, leastSamples };
}
