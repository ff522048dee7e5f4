import { average, quantile, total } from "../base/collections.js";
import { thinned, wavesOf } from "../corpus/clips.js";
import type { Scorer } from "../models/scorer.js";
import { scoreAll } from "../training/evaluate.js";
import type { DefenceContext, Stage } from "./defence.js";

const FALSE_ALARMS = [0.01, 0.05, 0.1];
const CALIBRATION_CLIPS = 300;

const entropy = (probabilities: Float32Array): number =>
  -total(probabilities.map((p) => (p + 1e-8) * Math.log(p + 1e-8)));

/** STRIP (Gao et al., 2019): rejects an input if the model stays sure of its answer with other speech laid over it. */
export async function* strip({ model, clean, settings, withScorer }: DefenceContext): AsyncIterable<Stage> {
  const overlays = wavesOf(thinned(clean, settings.overlays));
  async function suspicion(wave: Float32Array, scorer: Scorer): Promise<number> {
    const read = (index: number): Float32Array => wave.map((sample, i) => sample + overlays[index][i]);
    return -average(
      await scoreAll(scorer, { clips: overlays, samples: wave.length, read }, ({ scores }) => entropy(scores)),
    );
  }

  const usual: number[] = [];
  await withScorer(model, async (scorer) => {
    for (const wave of wavesOf(thinned(clean, CALIBRATION_CLIPS))) usual.push(await suspicion(wave, scorer));
  });
  yield { amount: 0 };
  for (const amount of FALSE_ALARMS) yield { amount, reject: { suspicion, above: quantile(usual, 1 - amount) } };
}
