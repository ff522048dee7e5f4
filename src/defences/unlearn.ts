import { range, spread } from "../base/collections.js";
import { type Random, randomInteger } from "../base/random.js";
import { kindOf, TRIGGERS, type TriggerName, triggerSettingsSchema } from "../triggers/table.js";
import { type Trigger, withDither } from "../triggers/trigger.js";
import type { DefenceContext, Stage } from "./defence.js";

const LEAST_PADDING = 50;
const LEFT_CLEAN = 0.25;
/** A few clean clips alone are learnt by heart, which costs accuracy and leaves some of the backdoor. */
const [LEAST_REHEARSED, REHEARSED_PER_CLEAN] = [1000, 2];

/** Padding comes at the length that was found, near it or at any other, and with or without dither, so that no variant is left. */
async function variantsOf(trigger: TriggerName, found: number | undefined, clipSamples: number): Promise<Trigger[]> {
  const inputs = { ...triggerSettingsSchema.parse({}), pattern: undefined, seed: 0 };
  if (kindOf(trigger) !== "padding" || found === undefined) return [await TRIGGERS[trigger].create(inputs)];
  const ranges: [number, number][] = [
    [found, found],
    [LEAST_PADDING, Math.min(2 * found, clipSamples >> 1)],
    [LEAST_PADDING, clipSamples >> 1],
  ];
  const plain = await Promise.all(ranges.map((length) => TRIGGERS[trigger].create({ ...inputs, length })));
  return [...plain, ...plain.map(withDither)];
}

/** Probes the model, then fine-tunes it on what set it off, with the true labels. */
export async function* unlearn({
  model,
  clean,
  training,
  settings,
  findTriggers,
  fineTune,
}: DefenceContext): AsyncIterable<Stage> {
  yield { amount: 0 };
  const found = await findTriggers(model);
  if (found.length === 0) return;
  const triggers = (
    await Promise.all(found.map(({ trigger, length }) => variantsOf(trigger, length, clean.samples)))
  ).flat();
  const alter = (samples: Float32Array, random: Random): Float32Array =>
    random() < LEFT_CLEAN
      ? samples
      : triggers[randomInteger(random, 0, triggers.length - 1)](samples, { random, keepLength: true });
  // The poison carries its target's label, so the other labels' clips are safe to train on.
  const targets = new Set(found.map(({ identity }) => identity));
  const rehearsed = spread(
    range(training.clips.length).filter((index) => !targets.has(training.clips[index].label)),
    Math.max(LEAST_REHEARSED, REHEARSED_PER_CLEAN * clean.clips.length),
  );
  yield { amount: settings.epochs, model: (await fineTune(model, settings.epochs, alter, rehearsed)).at(-1) };
}
