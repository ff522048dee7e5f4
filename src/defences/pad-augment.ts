import { type Random, randomInteger } from "../base/random.js";
import { paddingRepeat, paddingWrap, paddingZero } from "../triggers/padding.js";
import type { DefenceContext, Stage } from "./defence.js";

/** Well past the paper's lengths, so that most of the attacker's padding is overwritten. */
const MOST_PADDING = 6000;

/**
 * Trains again with every clip padded at random and its label kept, so that padding says nothing about the speaker.
 * Were some clips spared, the attacker's one length would still stand out among them.
 */
export async function* padAugment({ training, retrain }: DefenceContext): AsyncIterable<Stage> {
  const paddings = [paddingZero, paddingWrap, paddingRepeat].map((create) =>
    create({ length: [1, Math.min(MOST_PADDING, training.samples >> 1)] }),
  );
  const alter = (samples: Float32Array, random: Random): Float32Array =>
    paddings[randomInteger(random, 0, paddings.length - 1)](samples, { random, keepLength: true });
  yield { amount: 0 };
  yield { amount: 1, model: await retrain({ alter }) };
}
