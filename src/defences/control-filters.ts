/** The floor and the ceiling for any filter. */
import { range } from "../base/collections.js";
import { shuffled } from "../base/random.js";
import type { Defence, DefenceContext, Stage } from "./defence.js";
import { retrainWithout } from "./filter.js";

export function randomFilter(context: DefenceContext): AsyncIterable<Stage> {
  const { length } = context.training.clips;
  const dropped = shuffled(range(length), context.random).slice(0, Math.floor(context.settings.drop * length));
  return retrainWithout(context, dropped);
}

export function perfectFilter(answerKey: number[]): Defence {
  return (context) => retrainWithout(context, answerKey);
}
