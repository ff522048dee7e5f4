/** A folder of audio as decoded utterances, with an account of what was found in it. */

import { z } from "zod";
import { SAMPLE_RATE } from "../audio/samples.js";
import { total } from "../base/collections.js";
import { fingerprintOf } from "../base/digest.js";
import { InputError } from "../base/errors.js";
import type { Hooks } from "../base/progress.js";
import { decodeAll } from "./decode.js";
import { type CorpusFile, listFolders, speakersOf } from "./folders.js";
import type { StoredAudio } from "./store.js";

export interface Utterance extends CorpusFile {
  audio: StoredAudio;
}

export const corpusSummarySchema = z.object({
  layout: z.string(),
  speakers: z.int(),
  files: z.int(),
  hours: z.number(),
  resampled: z.int(),
  mixedDown: z.int(),
  unsupported: z.array(z.string()),
  damaged: z.array(z.string()),
  /** Changes with any utterance's id or samples, and with nothing else. */
  fingerprint: z.string(),
});

export type CorpusSummary = z.infer<typeof corpusSummarySchema>;

export interface Corpus {
  utterances: Utterance[];
  summary: CorpusSummary;
}

export interface CorpusOptions {
  skipDamaged?: boolean;
  threads?: number;
}

export async function openCorpus(source: string, options: CorpusOptions = {}, hooks?: Hooks): Promise<Corpus> {
  const { layout, files, unsupported } = listFolders(source);
  const decoded = await decodeAll(
    files.map(({ path }) => path),
    options.threads,
    hooks,
  );
  const damaged = decoded.flatMap((result) => ("damage" in result ? [result.damage] : []));
  if (damaged.length > 0 && !options.skipDamaged) {
    throw new InputError(
      `${damaged.length} of ${files.length} files cannot be read (--skip-damaged leaves them out): ${damaged.join("; ")}`,
    );
  }
  const utterances = decoded.flatMap((result, i) =>
    "stored" in result ? [{ ...files[i], audio: result.stored }] : [],
  );

  const summary = {
    layout,
    speakers: speakersOf(utterances).length,
    files: utterances.length,
    hours: total(utterances.map(({ audio }) => audio.samples)) / SAMPLE_RATE / 3600,
    resampled: utterances.filter(({ audio }) => audio.sourceRate !== SAMPLE_RATE).length,
    mixedDown: utterances.filter(({ audio }) => audio.sourceChannels > 1).length,
    unsupported,
    damaged,
    fingerprint: fingerprintOf(utterances.map(({ id, audio }) => ({ id, hash: audio.hash }))),
  };
  return { utterances, summary };
}
