import type { DefenceContext, Stage } from "./defence.js";

/** Goes on training on clean clips, in the hope that the backdoor is forgotten. */
export async function* fineTune(context: DefenceContext): AsyncIterable<Stage> {
  yield { amount: 0 };
  const models = await context.fineTune(context.model, context.settings.epochs);
  for (const [index, model] of models.entries()) yield { amount: index + 1, model };
}
