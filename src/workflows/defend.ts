/** Applies one defence to a run's model, and measures BA and ASR at each of its strengths. */

import { rmSync } from "node:fs";
import { basename, join } from "node:path";
import { z } from "zod";
import { InputError } from "../base/errors.js";
import type { Hooks } from "../base/progress.js";
import { parseWith, writeStored } from "../base/schema.js";
import { hashOfModule, isModulePath, loadUserFunction, nameOrModuleSchema } from "../base/user-module.js";
import { type Defence, type DefenceResult, defenceSettingsSchema, type Stage } from "../defences/defence.js";
import { DEFENCE_NAMES, DEFENCES, type DefenceEntry } from "../defences/table.js";
import { saveModel } from "../models/weights.js";
import { kindOf } from "../triggers/table.js";
import { defenceContext } from "./defence-context.js";
import { type Examined, Examiner } from "./examiner.js";
import type { Experiment } from "./experiment.js";
import { reopenRun, reopenSchema } from "./reopen.js";
import { DEFENCE_FILE, filesOf, startOf } from "./run-folder.js";
import { writeRunReport } from "./run-report.js";

export const defendOptionsSchema = reopenSchema.extend({
  with: nameOrModuleSchema(DEFENCE_NAMES).describe(`${DEFENCE_NAMES.join(", ")}, or your own .js module`),
  ...defenceSettingsSchema.shape,
  variants: z.boolean().default(false).describe("also try the run's padding at other lengths, and with dither"),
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

function againstAnswerKey(
  dropped: readonly number[],
  { source, poisoned }: Experiment["training"],
): DefenceResult["filter"] {
  const gone = new Set(dropped);
  const caught = poisoned.filter((index) => gone.has(index)).length;
  return {
    poisoned: { clips: poisoned.length, dropped: caught },
    clean: { clips: source.clips.length - poisoned.length, dropped: gone.size - caught },
  };
}

/** The run's own weights and results are never changed. */
export async function defend(given: DefendOptions, hooks: Hooks = {}): Promise<Defended> {
  const options = parseWith(defendOptionsSchema, given);
  const { unit, name, variant, ...entry } = await loadDefence(options);
  const { record, model, experiment } = await reopenRun(options, hooks);
  const cleanClips = experiment.validation.clips.length;
  if (cleanClips === 0)
    throw new InputError(`${options.run} has no clean clips to defend with: a speaker needs 3 files to spare one`);
  if (options.variants && kindOf(record.settings.trigger) !== "padding")
    throw new InputError(`--variants is for a padding trigger, and ${options.run} has ${record.settings.trigger}`);

  const out = join(filesOf(options.run).defences, [name, ...variant].join("-"));
  const checkpoints = join(out, "checkpoints");
  const situation = {
    model,
    experiment,
    loadStart: () => startOf(options.run, record),
    checkpointFor: (retraining: string) => join(checkpoints, `${retraining}.safetensors`),
  };
  const stagesOf = "defend" in entry ? entry.defend : entry.givenAnswerKey(experiment.training.poisoned);
  const stages: Stage[] = [];
  for await (const stage of stagesOf(defenceContext(situation, options, hooks))) stages.push(stage);
  if (stages.length === 0 || !stages.every((stage) => Number.isFinite(stage?.amount))) {
    throw new InputError(`defence ${name} must yield at least one stage, each with a numeric amount`);
  }

  const examiner = new Examiner(model, experiment, options, hooks);
  const before = await examiner.examine({});
  const evaluations: Examined[] = [];
  for (const stage of stages) {
    evaluations.push(await examiner.examine(stage));
    hooks.onProgress?.({ task: `Measuring ${name}`, done: evaluations.length, total: stages.length });
  }
  const chosen = stages.findIndex(({ isResult }, index) => isResult || index === stages.length - 1);
  const { model: repaired, cleanInput, reject, dropped } = stages[chosen];
  const { rejected, ...after } = evaluations[chosen];
  const result: DefenceResult = {
    defence: name,
    unit,
    cleanClips,
    before,
    after,
    amount: stages[chosen].amount,
    stages: evaluations.map(({ benignAccuracy, attackSuccessRate, rejected }, index) => ({
      amount: stages[index].amount,
      benignAccuracy,
      attackSuccessRate,
      dacc: before.benignAccuracy - benignAccuracy,
      dasr: before.attackSuccessRate - attackSuccessRate,
      rejected,
    })),
    filter: dropped && againstAnswerKey(dropped, experiment.training),
    variants: options.variants ? await examiner.tryVariants(stages[chosen]) : undefined,
  };

  // A model saved without its guard on the input would not be the one that was measured.
  if (repaired && !cleanInput && !reject) {
    writeStored(filesOf(out).record, record);
    saveModel(filesOf(out).weights, repaired);
  }
  writeStored(join(out, DEFENCE_FILE), result);
  rmSync(checkpoints, { recursive: true, force: true });
  await writeRunReport(options.run);
  return { ...result, out };
}
