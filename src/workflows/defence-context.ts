/** Builds what a defence is given, out of the parts of an experiment that a defender would have. */
import { answerTo, isBackdoor, sweep } from "../audit/sweep.js";
import { type Hooks, hooksFor } from "../base/progress.js";
import { createRandom } from "../base/random.js";
import { type ClipSource, cutClips, thinned, wavesOf } from "../corpus/clips.js";
import { type DefenceContext, type DefenceSettings, defenceSettingsSchema } from "../defences/defence.js";
import { type Compute, using } from "../graph/session.js";
import { openScorer } from "../models/scorer.js";
import type { Model } from "../models/weights.js";
import { scoreAll } from "../training/evaluate.js";
import { train } from "../training/train.js";
import type { Experiment } from "./experiment.js";

const PROBING_CLIPS = 160;

export function defenceContext(
  model: Model,
  { settings, split, validation }: Experiment,
  options: DefenceSettings & Compute,
  hooks: Hooks,
): DefenceContext {
  const { batch, seed, weightDecay } = settings;
  const { threads, learningRate = settings.learningRate / 10 } = options;
  return {
    model,
    clean: validation,
    settings: defenceSettingsSchema.parse(options),
    embeddings: (given) =>
      using(openScorer(given, options), (scorer) =>
        scoreAll(scorer, validation, ({ embedding }) => embedding, hooksFor("clean clips", hooks)),
      ),
    findTriggers: (given) =>
      using(openScorer(given, options), async (scorer) => {
        const identify = async (waves: readonly Float32Array[]) => {
          const source = { clips: waves, samples: validation.samples, read: (index: number) => waves[index] };
          return scoreAll(scorer, source, ({ scores }) => answerTo(scores.map(Math.log)));
        };
        return (await sweep({ clips: wavesOf(thinned(validation, PROBING_CLIPS)), identify }, hooks)).confirmed.filter(
          isBackdoor,
        );
      }),
    async fineTune(given, epochs, alter = (samples) => samples) {
      const models: Model[] = [];
      const every = Math.ceil(validation.clips.length / batch);
      const plain = cutClips(split.validation, split.speakers, validation.samples, seed);
      const source: ClipSource = {
        ...plain,
        read: (index, epoch) => alter(plain.read(index, epoch), createRandom(seed, "alter", index, epoch)),
      };
      const snapshots = { every, take: (snapshot: Model) => models.push(snapshot) };
      await train(
        given,
        source,
        { steps: every * epochs, batch, learningRate, weightDecay, seed, threads, snapshots },
        hooks,
      );
      return models;
    },
  };
}
