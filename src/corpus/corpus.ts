/** A corpus as decoded utterances, with an account of what was found in it. */

import { z } from "zod";
import { SAMPLE_RATE } from "../audio/samples.js";
import { keysOf, total } from "../base/collections.js";
import { fingerprintOf } from "../base/digest.js";
import { InputError, messageOf } from "../base/errors.js";
import type { Hooks } from "../base/progress.js";
import { type Decoded, decodeAll } from "./decode.js";
import { boundsOf, type CorpusFile, identityOf, LAYOUTS, type Listing, speakersOf } from "./listing.js";
import { listSource } from "./source.js";
import type { StoredAudio } from "./store.js";

export interface Utterance extends CorpusFile {
  audio: StoredAudio;
}

export const corpusSummarySchema = z.object({
  layout: z.enum(keysOf(LAYOUTS)),
  speakers: z.int(),
  files: z.int(),
  hours: z.number(),
  resampled: z.int(),
  mixedDown: z.int(),
  unmatched: z.array(z.string()).default([]),
  damaged: z.array(z.string()),
  /** Changes with any utterance's id, speaker or samples, and with nothing else. */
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

/** The utterance, or why there is none. */
function utteranceOf(file: CorpusFile, decoded: Decoded): Utterance | string {
  if ("damage" in decoded) return decoded.damage;
  const { stored } = decoded;
  if (!file.segment) return { ...file, audio: stored };
  try {
    const [first, end] = boundsOf(file.segment, { ...stored, length: stored.samples, rate: SAMPLE_RATE });
    const isWhole = end - first === stored.samples;
    return { ...file, audio: isWhole ? stored : { ...stored, offset: first, samples: end - first } };
  } catch (error) {
    return `${file.path}: ${messageOf(error)}`;
  }
}

const hashOf = ({ hash, offset, samples }: StoredAudio): string =>
  offset === undefined ? hash : `${hash}:${offset}:${samples}`;

export async function openCorpus(source: string, options?: CorpusOptions, hooks?: Hooks): Promise<Corpus> {
  return decodeCorpus(await listSource(source, hooks), options, hooks);
}

export async function decodeCorpus(
  { layout, files, unmatched = [] }: Listing,
  options: CorpusOptions = {},
  hooks?: Hooks,
): Promise<Corpus> {
  const paths = [...new Set(files.filter(({ refusal }) => !refusal).map(({ path }) => path))];
  const decoded = await decodeAll(paths, options.threads, hooks);
  const places = new Map(paths.map((path, index) => [path, index]));
  const outcomes = files.map((file) => file.refusal ?? utteranceOf(file, decoded[places.get(file.path) ?? -1]));
  const utterances = outcomes.filter((outcome) => typeof outcome !== "string");
  const damaged = [...new Set(outcomes.filter((outcome) => typeof outcome === "string"))];
  if (damaged.length > 0 && !options.skipDamaged) {
    throw new InputError(
      `${files.length - utterances.length} of ${files.length} files cannot be read (--skip-damaged leaves them out): ${damaged.join("; ")}`,
    );
  }

  const summary = {
    layout,
    speakers: speakersOf(utterances).length,
    files: utterances.length,
    hours: total(utterances.map(({ audio }) => audio.samples)) / SAMPLE_RATE / 3600,
    resampled: utterances.filter(({ audio }) => audio.sourceRate !== SAMPLE_RATE).length,
    mixedDown: utterances.filter(({ audio }) => audio.sourceChannels > 1).length,
    unmatched,
    damaged,
    fingerprint: fingerprintOf(utterances.map((one) => ({ id: identityOf(one), hash: hashOf(one.audio) }))),
  };
  return { utterances, summary };
}
