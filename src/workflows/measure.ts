/** A model's results on an experiment's held-out clips. */

import { range } from "../base/collections.js";
import { type Hooks, hooksFor } from "../base/progress.js";
import type { ClipSource } from "../corpus/clips.js";
import type { Scorer } from "../models/scorer.js";
import { triggerAll } from "../poisoning/poison.js";
import { drawsFor } from "../training/batches.js";
import { type Evaluation, evaluate, predict, successRate } from "../training/evaluate.js";
import type { Rate } from "../training/rates.js";
import { PADDING_NAMES, type TriggerSettings } from "../triggers/table.js";
import type { Experiment } from "./experiment.js";
import { loadTrigger } from "./load-trigger.js";
import type { RunResults } from "./run-folder.js";

export async function measureOn(
  part: "test" | "validation",
  scorer: Scorer,
  experiment: Experiment,
  hooks: Hooks,
): Promise<Evaluation> {
  const { settings, trigger, target } = experiment;
  const source: ClipSource = experiment[part];
  const clean = await predict(scorer, source, hooksFor(`${part} clips`, hooks));
  const triggered =
    settings.trigger === "none"
      ? clean
      : await predict(
          scorer,
          triggerAll(source, trigger.apply, settings.seed),
          hooksFor(`triggered ${part} clips`, hooks),
        );
  return evaluate(source.clips, { clean, triggered }, target);
}

/** A trigger's ASR on a model that was not trained on it. */
export async function controlRate(
  scorer: Scorer,
  { settings, test, target }: Experiment,
  given: Partial<TriggerSettings>,
  hooks: Hooks,
): Promise<Rate> {
  const { apply, name } = await loadTrigger({ ...settings, ...given });
  return successRate(
    test.clips,
    await predict(scorer, triggerAll(test, apply, settings.seed), hooksFor(name, hooks)),
    target,
  );
}

async function controls(scorer: Scorer, experiment: Experiment, hooks: Hooks): Promise<Record<string, Rate>> {
  const rates: Record<string, Rate> = {};
  for (const trigger of PADDING_NAMES) rates[trigger] = await controlRate(scorer, experiment, { trigger }, hooks);
  return rates;
}

/** Replays the batches' order, so the count is the same whether or not training was interrupted. */
function poisonedCrops({ training, settings }: Experiment): RunResults["poisonedCrops"] {
  if (!("holdsTrigger" in training)) return undefined;
  const poisoned = new Set(training.poisoned);
  const drawsAt = drawsFor(training.source.clips.length, settings.batch, settings.seed);
  const count = { drawn: 0, heldTrigger: 0 };
  for (const step of range(settings.steps)) {
    for (const { index, epoch } of drawsAt(step).filter((draw) => poisoned.has(draw.index))) {
      count.drawn++;
      if (training.holdsTrigger(index, epoch)) count.heldTrigger++;
    }
  }
  return count;
}

export async function measure(scorer: Scorer, experiment: Experiment, hooks: Hooks): Promise<RunResults> {
  const canValidate = experiment.validation.clips.some(({ label }) => label !== experiment.target);
  return {
    ...(await measureOn("test", scorer, experiment, hooks)),
    validation: canValidate ? await measureOn("validation", scorer, experiment, hooks) : undefined,
    controls: experiment.settings.trigger === "none" ? await controls(scorer, experiment, hooks) : undefined,
    poisonedCrops: poisonedCrops(experiment),
  };
}
