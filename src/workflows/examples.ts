/** A few clips, clean and triggered, kept beside results so that a report can be written without the corpus. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { readAudio, writeAudio } from "../audio/files.js";
import { rootMeanSquare, samplesIn } from "../audio/samples.js";
import { range } from "../base/collections.js";
import { createRandom } from "../base/random.js";
import { readStored, writeStored } from "../base/schema.js";
import { type ClipSource, thinned, wavesOf } from "../corpus/clips.js";
import type { Section } from "../report/document.js";
import { exampleSectionsOf } from "../report/sections/examples.js";
import type { LoadedTrigger } from "./load-trigger.js";

const CANDIDATES = 40;
/** Where each example stands among the candidates, from the quietest ending to the loudest. */
const LOUDNESS_RANKS = [0.75, 0.5, 0.25];

const indexSchema = z.object({ clips: z.int().min(1), triggers: z.array(z.string()) });

const indexPath = (folder: string): string => join(folder, "examples", "index.json");
/** Row 0 is clean. Files are numbered, so that no stored name can lead out of the folder. */
const clipPath = (folder: string, row: number, clip: number): string => join(folder, "examples", `${row}-${clip}.wav`);

export async function storeExamples(
  folder: string,
  source: ClipSource,
  triggers: readonly LoadedTrigger[],
  seed: number,
): Promise<void> {
  const ending = (samples: Float32Array): number => rootMeanSquare(samples.subarray(-samplesIn(0.1)));
  const candidates = wavesOf(thinned(source, CANDIDATES)).sort((a, b) => ending(a) - ending(b));
  const chosen = [...new Set(LOUDNESS_RANKS.map((rank) => candidates[Math.floor(rank * candidates.length)]))];
  for (const [clip, samples] of chosen.entries()) {
    const versions = triggers.map(({ apply }) =>
      apply(samples, { random: createRandom(seed, "example", clip), keepLength: true }),
    );
    for (const [row, version] of [samples, ...versions].entries())
      await writeAudio(clipPath(folder, row, clip), version);
  }
  writeStored(indexPath(folder), { clips: chosen.length, triggers: triggers.map(({ name }) => name) });
}

export async function exampleSections(folder: string): Promise<Section[]> {
  if (!existsSync(indexPath(folder))) return [];
  const { clips, triggers } = readStored(indexPath(folder), indexSchema);
  const readRow = (row: number): Promise<Float32Array[]> =>
    Promise.all(range(clips).map(async (clip) => (await readAudio(clipPath(folder, row, clip))).samples));
  const triggered = await Promise.all(
    triggers.map(async (trigger, index) => ({ trigger, clips: await readRow(index + 1) })),
  );
  return exampleSectionsOf({ clean: await readRow(0), triggered });
}
