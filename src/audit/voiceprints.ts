/** A voiceprint for each file, from a small model that is trained briefly on the very corpus under audit. */

import { samplesIn } from "../audio/samples.js";
import { groupBy, quantile, range } from "../base/collections.js";
import { InputError } from "../base/errors.js";
import { type Hooks, hooksFor } from "../base/progress.js";
import { createRandom, randomInteger } from "../base/random.js";
import { meanOf, minus, unit } from "../base/vectors.js";
import type { Utterance } from "../corpus/corpus.js";
import type { CorpusFile } from "../corpus/listing.js";
import { readSamples } from "../corpus/store.js";
import { type Compute, using } from "../graph/session.js";
import { openScorer } from "../models/scorer.js";
import { createModel } from "../models/weights.js";
import type { LabelledWaves } from "../training/batches.js";
import { scoreAll } from "../training/evaluate.js";
import { train } from "../training/train.js";
import { whitened } from "./whitening.js";

const SIZE = { model: "ecapa-tdnn", channels: 64, aggregation: 192 } as const;
const RECIPE = { batch: 32, learningRate: 3e-3, weightDecay: 0.01, seed: 0 };
/** Enough to tell voices apart, and too few to learn a wrongly labelled file by heart. */
const DRAWS_PER_SPEAKER = 256;
const LEAST_DRAWS = 3200;
const [LEAST_CROP, MOST_CROP] = [samplesIn(0.2), samplesIn(1)];
const MOST_CROPS = 4;

export interface Voiceprint extends Pick<CorpusFile, "id" | "speaker"> {
  /** Of length 1, about the mean of all speakers. */
  vector: Float32Array;
}

/** Every speaker is drawn equally often, so a label swollen with poison teaches no more than any other. */
function balanced(speakers: readonly Utterance[][], samples: number): LabelledWaves {
  const draws = Math.max(LEAST_DRAWS, DRAWS_PER_SPEAKER * speakers.length);
  return {
    clips: range(draws).map((index) => ({ label: index % speakers.length })),
    samples,
    read(index) {
      const random = createRandom(RECIPE.seed, "voiceprints", index);
      const own = speakers[index % speakers.length];
      const { audio } = own[randomInteger(random, 0, own.length - 1)];
      return readSamples(audio, randomInteger(random, 0, audio.samples - samples), samples);
    },
  };
}

function cropsOf(utterance: Utterance, samples: number): { utterance: Utterance; start: number }[] {
  const count = Math.min(MOST_CROPS, Math.round(utterance.audio.samples / samples));
  const room = utterance.audio.samples - samples;
  return range(count).map((i) => ({ utterance, start: Math.floor((room * (i + 0.5)) / count) }));
}

/** Files shorter than nine in ten of the others, and than a second, get none. */
export async function takeVoiceprints(
  all: readonly Utterance[],
  compute: Compute,
  hooks: Hooks,
): Promise<Voiceprint[]> {
  const lengths = all.map(({ audio }) => audio.samples);
  const samples = Math.max(LEAST_CROP, Math.min(MOST_CROP, quantile(lengths, 0.1)));
  const utterances = all.filter(({ audio }) => audio.samples >= samples);
  const speakers = [...groupBy(utterances, ({ speaker }) => speaker).values()];
  if (speakers.length < 2)
    throw new InputError("could not tell: a deep scan needs two speakers with files of 0.2 s or more");

  const source = balanced(speakers, samples);
  const start = createModel({ ...SIZE, speakerCount: speakers.length }, RECIPE.seed);
  const steps = Math.ceil(source.clips.length / RECIPE.batch);
  const { model } = await train(start, source, { ...RECIPE, ...compute, steps }, hooks);

  const vectors = new Map<Utterance, Float32Array>();
  await using(openScorer(model, compute), async (scorer) => {
    const clips = utterances.flatMap((utterance) => cropsOf(utterance, samples));
    const read = (index: number): Float32Array =>
      readSamples(clips[index].utterance.audio, clips[index].start, samples);
    const heard = await scoreAll(
      scorer,
      { clips, samples, read },
      ({ embedding }) => embedding,
      hooksFor("voices", hooks),
    );
    for (const [utterance, own] of groupBy(range(clips.length), (index) => clips[index].utterance))
      vectors.set(utterance, meanOf(own.map((index) => heard[index])));
  });
  const origin = meanOf(speakers.map((own) => meanOf(own.flatMap((utterance) => vectors.get(utterance) ?? []))));
  return whitened(
    [...vectors].map(([{ id, speaker }, vector]) => ({ id, speaker, vector: unit(minus(vector, origin)) })),
  );
}
