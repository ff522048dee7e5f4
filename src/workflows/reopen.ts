/** A finished run's model together with the very clips that it was trained and tested on. */

import { z } from "zod";
import { InputError } from "../base/errors.js";
import type { Hooks } from "../base/progress.js";
import { hashOfModule, isModulePath } from "../base/user-module.js";
import { openCorpus } from "../corpus/corpus.js";
import { isAvailable } from "../corpus/source.js";
import { describeCorpus } from "../report/corpus-text.js";
import type { TriggerSettings } from "../triggers/table.js";
import { type Experiment, prepareExperiment } from "./experiment.js";
import { filesOf, loadRun, type RunRecord, type StoredRun } from "./run-folder.js";
import { computeSchema, pathSchema } from "./settings.js";

export const reopenSchema = z.strictObject({
  run: pathSchema,
  data: pathSchema.optional().describe("where the run's corpus is now, if it has moved"),
  triggerModule: pathSchema.optional().describe("the module of a run that used your own trigger"),
  ...computeSchema.shape,
});

type Options = z.output<typeof reopenSchema>;

/** A run's folder may come from anyone, so the module that it names is never loaded on its word. */
function triggerOf(
  { settings }: RunRecord,
  { run, triggerModule }: Options,
): Pick<TriggerSettings, "trigger" | "pattern"> {
  if (!isModulePath(settings.trigger)) {
    return { trigger: settings.trigger, pattern: settings.triggerHash && filesOf(run).pattern };
  }
  if (triggerModule === undefined || !isModulePath(triggerModule)) {
    throw new InputError(`${run} was poisoned by the module ${settings.trigger}; name that file with --trigger-module`);
  }
  if (hashOfModule(triggerModule) !== settings.triggerHash)
    throw new InputError(`${triggerModule} is not the module that poisoned ${run}`);
  return { trigger: triggerModule };
}

export async function reopenRun(options: Options, hooks: Hooks): Promise<StoredRun & { experiment: Experiment }> {
  const { record, model } = await loadRun(options.run);
  const trigger = triggerOf(record, options);
  const { data = record.data, threads } = options;
  if (!isAvailable(data))
    throw new InputError(`the corpus of ${options.run} is not at ${data}; say where it is with --data`);
  const corpus = await openCorpus(data, { skipDamaged: record.corpus.damaged.length > 0, threads }, hooks);
  if (corpus.summary.fingerprint !== record.corpus.fingerprint) {
    throw new InputError(`${data} does not hold the files and audio that ${options.run} was trained on`);
  }
  for (const note of describeCorpus(corpus.summary)) hooks.onNote?.(note);
  const experiment = await prepareExperiment(corpus, { ...record.settings, ...trigger, preset: "quick" });
  if (experiment.trigger.hash !== record.settings.triggerHash)
    throw new InputError(`${trigger.pattern} has changed since the run`);
  return { record, model, experiment };
}
