/** Applies one defence to a run's model, and measures BA and ASR at each of its strengths. */

import { basename, join } from "node:path";
import type { z } from "zod";
import { InputError } from "../base/errors.js";
import type { Hooks } from "../base/progress.js";
import { parseWith, writeStored } from "../base/schema.js";
import { hashOfModule, isModulePath, loadUserFunction, nameOrModuleSchema } from "../base/user-module.js";
import { type Defence, type DefenceResult, defenceSettingsSchema, type Stage } from "../defences/defence.js";
import { DEFENCE_NAMES, DEFENCES, type DefenceEntry } from "../defences/table.js";
import { type Compute, using } from "../graph/session.js";
import { labelsFor, sharesTrunk } from "../models/head.js";
import { hearingThrough, openScorer } from "../models/scorer.js";
import { type Model, saveModel } from "../models/weights.js";
import { triggerAll } from "../poisoning/poison.js";
import { type Evaluation, evaluate, scoreAll } from "../training/evaluate.js";
import { defenceContext } from "./defence-context.js";
import type { Experiment } from "./experiment.js";
import { reopenRun, reopenSchema } from "./reopen.js";
import { DEFENCE_FILE, filesOf } from "./run-folder.js";
import { writeRunReport } from "./run-report.js";

export const defendOptionsSchema = reopenSchema.extend({
  with: nameOrModuleSchema(DEFENCE_NAMES).describe(`${DEFENCE_NAMES.join(", ")}, or your own .js module`),
  ...defenceSettingsSchema.shape,
});

export type DefendOptions = z.input<typeof defendOptionsSchema>;
type Options = z.output<typeof defendOptionsSchema>;

/** `out` holds these figures, and the repaired model where the defence gives one. */
export type Defended = DefenceResult & { out: string };

/** `variant` tells this use of the defence from others, so that none overwrites another. */
async function loadDefence(options: Options): Promise<DefenceEntry & { name: string; variant: unknown[] }> {
  const path = options.with;
  const entry: DefenceEntry = isModulePath(path)
    ? { defend: (await loadUserFunction(path)) as Defence, unit: "Amount", uses: defenceSettingsSchema.keyof().options }
    : DEFENCES[path];
  const variant = [
    isModulePath(path) ? hashOfModule(path).slice(0, 8) : undefined,
    ...entry.uses.map((key) => options[key]),
  ];
  return { ...entry, name: basename(path), variant: variant.filter((part) => part !== undefined) };
}

/** Measures stages on the test set. One that changes only the head reuses the embeddings before it. */
function examiner(original: Model, { test, trigger, target, settings }: Experiment, compute: Compute, hooks: Hooks) {
  const sources = [test, triggerAll(test, trigger.apply, settings.seed)];
  let known: { model: Model; cleanInput: Stage["cleanInput"]; embeddings: Float32Array[][] } | undefined;
  return async ({ model = original, cleanInput }: Omit<Stage, "amount">): Promise<Evaluation> => {
    if (!known || known.cleanInput !== cleanInput || !sharesTrunk(known.model, model)) {
      const embeddings: Float32Array[][] = [];
      await using(openScorer(model, compute), async (plain) => {
        const scorer = cleanInput ? hearingThrough(plain, cleanInput) : plain;
        for (const source of sources)
          embeddings.push(await scoreAll(scorer, source, ({ embedding }) => embedding, { signal: hooks.signal }));
      });
      known = { model, cleanInput, embeddings };
    }
    const [clean, triggered] = await Promise.all(
      known.embeddings.map((embeddings) => labelsFor(model, embeddings, compute)),
    );
    return evaluate(test.clips, { clean, triggered }, target);
  };
}

/** The run's own weights and results are never changed. */
export async function defend(given: DefendOptions, hooks: Hooks = {}): Promise<Defended> {
  const options = parseWith(defendOptionsSchema, given);
  const { defend: stagesOf, unit, name, variant } = await loadDefence(options);
  const { record, model, experiment } = await reopenRun(options, hooks);
  const cleanClips = experiment.validation.clips.length;
  if (cleanClips === 0)
    throw new InputError(`${options.run} has no clean clips to defend with: a speaker needs 3 files to spare one`);

  const stages: Stage[] = [];
  for await (const stage of stagesOf(defenceContext(model, experiment, options, hooks))) stages.push(stage);
  if (stages.length === 0 || !stages.every((stage) => Number.isFinite(stage?.amount))) {
    throw new InputError(`defence ${name} must yield at least one stage, each with a numeric amount`);
  }

  const examine = examiner(model, experiment, options, hooks);
  const before = await examine({});
  const evaluations: Evaluation[] = [];
  for (const stage of stages) {
    evaluations.push(await examine(stage));
    hooks.onProgress?.({ task: `Measuring ${name}`, done: evaluations.length, total: stages.length });
  }
  const chosen = stages.findIndex(({ isResult }, index) => isResult || index === stages.length - 1);
  const result: DefenceResult = {
    defence: name,
    unit,
    cleanClips,
    before,
    after: evaluations[chosen],
    amount: stages[chosen].amount,
    stages: evaluations.map(({ benignAccuracy, attackSuccessRate }, index) => ({
      amount: stages[index].amount,
      benignAccuracy,
      attackSuccessRate,
      dacc: before.benignAccuracy - benignAccuracy,
      dasr: before.attackSuccessRate - attackSuccessRate,
    })),
  };

  const out = join(filesOf(options.run).defences, [name, ...variant].join("-"));
  const { model: repaired, cleanInput } = stages[chosen];
  // A model saved without its input cleaning would not be the one that was measured.
  if (repaired && !cleanInput) {
    writeStored(filesOf(out).record, record);
    saveModel(filesOf(out).weights, repaired);
  }
  writeStored(join(out, DEFENCE_FILE), result);
  await writeRunReport(options.run);
  return { ...result, out };
}
