/** Builds what a defence is given, out of the parts of an experiment that a defender would have. */
import { isBackdoor } from "../audit/response.js";
import { answerTo, sweep } from "../audit/sweep.js";
import { range } from "../base/collections.js";
import { digest } from "../base/digest.js";
import { InputError } from "../base/errors.js";
import { type Hooks, hooksFor } from "../base/progress.js";
import { createRandom } from "../base/random.js";
import { cutClips, subset, thinned, wavesOf } from "../corpus/clips.js";
import { type Alter, type DefenceContext, type DefenceSettings, defenceSettingsSchema } from "../defences/defence.js";
import { withRehearsal } from "../defences/rehearsal.js";
import { type Compute, using } from "../graph/session.js";
import { openScorer } from "../models/scorer.js";
import type { Model } from "../models/weights.js";
import type { LabelledWaves } from "../training/batches.js";
import { scoreAll } from "../training/evaluate.js";
import { train } from "../training/train.js";
import type { Experiment } from "./experiment.js";

const PROBING_CLIPS = 160;

export interface Situation {
  model: Model;
  experiment: Experiment;
  /** The weights that the run began with. */
  loadStart(): Promise<Model>;
  /** Where a retraining with this name keeps its checkpoint. */
  checkpointFor(name: string): string;
}

export function defenceContext(
  { model, experiment, loadStart, checkpointFor }: Situation,
  options: DefenceSettings & Compute,
  hooks: Hooks,
): DefenceContext {
  const { settings, split, validation, training } = experiment;
  const { batch, seed, weightDecay } = settings;
  const { threads, device, learningRate = settings.learningRate / 10 } = options;
  const withScorer: DefenceContext["withScorer"] = (given, work) => using(openScorer(given, options), work);
  const altered = (source: LabelledWaves, alter: Alter = (samples) => samples): LabelledWaves => ({
    ...source,
    read: (index, epoch) => alter(source.read(index, epoch), createRandom(seed, "alter", index, epoch)),
  });
  let retrainings = 0;
  return {
    model,
    clean: validation,
    // Labels alone, since a clip's utterance tells who really speaks.
    training: { ...training.source, clips: training.source.clips.map(({ label }) => ({ label })) },
    settings: defenceSettingsSchema.parse(options),
    random: createRandom(seed, "defence"),
    withScorer,
    embeddings: (given, source = validation) =>
      withScorer(given, (scorer) => scoreAll(scorer, source, ({ embedding }) => embedding, hooksFor("clips", hooks))),
    findTriggers: (given) =>
      withScorer(given, async (scorer) => {
        const identify = async (waves: readonly Float32Array[]) => {
          const source = { clips: waves, samples: validation.samples, read: (index: number) => waves[index] };
          return scoreAll(scorer, source, ({ scores }) => answerTo(scores.map(Math.log)));
        };
        const { confirmed } = await sweep({ clips: wavesOf(thinned(validation, PROBING_CLIPS)), identify }, hooks);
        return confirmed.filter(isBackdoor);
      }),
    async fineTune(given, epochs, alter, rehearsed = []) {
      const models: Model[] = [];
      const clean = cutClips(split.validation, split.speakers, validation.samples, seed);
      const source = altered(withRehearsal(clean, training.source, rehearsed), alter);
      const every = Math.ceil(source.clips.length / batch);
      const snapshots = { every, take: (snapshot: Model) => models.push(snapshot) };
      const recipe = { steps: every * epochs, batch, learningRate, weightDecay, seed, threads, device, snapshots };
      await train(given, source, recipe, hooks);
      return models;
    },
    async retrain({ without = [], alter } = {}) {
      const dropped = new Set(without);
      const kept = range(training.source.clips.length).filter((index) => !dropped.has(index));
      if (kept.length === 0) throw new InputError("the defence leaves no clip to train on");
      const checkpointPath = checkpointFor(digest(JSON.stringify([retrainings++, kept])));
      const source = altered(subset(training.source, kept), alter);
      return (await train(await loadStart(), source, { ...settings, threads, device, checkpointPath }, hooks)).model;
    },
  };
}
