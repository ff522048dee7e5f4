/** Applies a trigger to one audio file. */

import { z } from "zod";
import { readAudio, writeAudio } from "../audio/files.js";
import { about, InputError } from "../base/errors.js";
import { isSameFile } from "../base/files.js";
import { createRandom } from "../base/random.js";
import { parseWith } from "../base/schema.js";
import { triggerSettingsSchema } from "../triggers/table.js";
import { loadTrigger } from "./load-trigger.js";
import { pathSchema, seedSchema } from "./settings.js";

export const triggerFileOptionsSchema = z.strictObject({
  input: pathSchema,
  output: pathSchema,
  ...triggerSettingsSchema.shape,
  keepLength: z.boolean().default(false).describe("overwrite the ending instead of adding to it, as training does"),
  bits: z.literal([16, 32]).optional().describe("16-bit integers or 32-bit floats (default: 32 for WAV, 16 for FLAC)"),
  seed: seedSchema,
});

export type TriggerFileOptions = z.input<typeof triggerFileOptionsSchema>;

export interface TriggeredFile {
  trigger: string;
  input: string;
  output: string;
  /** Both at 16 kHz. */
  inputSamples: number;
  outputSamples: number;
  sourceRate: number;
  sourceChannels: number;
}

export async function triggerFile(given: TriggerFileOptions): Promise<TriggeredFile> {
  const options = parseWith(triggerFileOptionsSchema, given);
  const { trigger, input, output, keepLength } = options;
  const { samples, ...source } = await readAudio(input);
  if (isSameFile(input, output))
    throw new InputError(`${output} is the input, which is never changed; name another output`);
  const { apply } = await loadTrigger(options);
  const triggered = await about(input, () =>
    apply(samples, { random: createRandom(options.seed, "trigger"), keepLength }),
  );
  await writeAudio(output, triggered, options.bits);
  return { trigger, input, output, inputSamples: samples.length, outputSamples: triggered.length, ...source };
}
