/** The protocol: from a corpus and settings to the clips that a run trains and is tested on. */

import type { z } from "zod";
import { samplesIn } from "../audio/samples.js";
import { keysOf } from "../base/collections.js";
import { InputError } from "../base/errors.js";
import { type ClipSource, cutClips } from "../corpus/clips.js";
import type { Corpus } from "../corpus/corpus.js";
import { type Split, splitCorpus } from "../corpus/split.js";
import { loadTrunk, type Trunk } from "../models/pretrained.js";
import { type Poisoned, poisonClips, targetLabel } from "../poisoning/poison.js";
import { cropAtRandom, type PoisonedFiles, poisonFiles } from "../poisoning/whole-files.js";
import { kindOf } from "../triggers/table.js";
import type { Trigger } from "../triggers/trigger.js";
import { type LoadedTrigger, loadTrigger } from "./load-trigger.js";
import { architectureOf, defaultSeconds, defaultSteps, PRESETS } from "./presets.js";
import { type RunSettings, type runOptionsSchema, runSettingsSchema } from "./settings.js";

export interface Experiment {
  settings: RunSettings;
  split: Split;
  target: number;
  trigger: LoadedTrigger;
  /** The weights given with `init`. */
  trunk?: Trunk;
  training: Poisoned | PoisonedFiles;
  validation: ClipSource;
  test: ClipSource;
}

type Options = Omit<z.output<typeof runOptionsSchema>, "data" | "out" | "skipDamaged" | "device">;

function checkSplit({ speakers, test, omissions }: Split, seconds: number, splitBy: string): void {
  if (speakers.length < 2) {
    const short =
      omissions.shortFiles.length > 0
        ? ` (${omissions.shortFiles.length} files are shorter; try a lower --seconds)`
        : "";
    throw new InputError(
      `training needs at least 2 speakers with files of ${seconds} s or more, found ${speakers.length}${short}`,
    );
  }
  if (test.length === 0)
    throw new InputError(`nothing is left to test on: no speaker has more than one ${splitBy} of ${seconds} s or more`);
}

async function loadInit(path: string, asked: Options): Promise<Trunk> {
  const trunk = await loadTrunk(path);
  const clash = keysOf(trunk.size).find((key) => asked[key] !== undefined && asked[key] !== trunk.size[key]);
  if (clash) throw new InputError(`the weights in ${path} need --${clash} ${trunk.size[clash]}, not ${asked[clash]}`);
  return trunk;
}

/** Finds every fault in the settings here, before any training. */
export async function prepareExperiment({ utterances }: Corpus, options: Options): Promise<Experiment> {
  const preset = PRESETS[options.preset];
  const { model, seed, splitBy, channels = preset.channels, batch = preset.batch } = options;
  const trunk = options.init === undefined ? undefined : await loadInit(options.init, options);
  const seconds =
    options.seconds ??
    defaultSeconds(
      preset,
      utterances.map(({ audio }) => audio.samples),
    );
  const clipSamples = samplesIn(seconds);
  const split = splitCorpus(utterances, { seed, clipSamples, splitBy });
  checkSplit(split, seconds, splitBy);

  const { speakers } = split;
  const target = targetLabel(speakers, options.target);
  const [validation, test] = [split.validation, split.test].map((part) => cutClips(part, speakers, clipSamples));
  if (test.clips.every(({ label }) => label === target)) {
    throw new InputError(`ASR cannot be measured: only the target, ${speakers[target]}, has test files`);
  }
  const longest = Math.max(...[options.length].flat());
  if (["none", "padding"].includes(kindOf(options.trigger) ?? "") && longest >= clipSamples) {
    throw new InputError(
      `length ${longest} leaves nothing of a ${seconds} s clip; choose from 1 to ${clipSamples - 1}`,
    );
  }

  const trigger = await loadTrigger(options);
  const clean = cutClips(split.train, speakers, clipSamples, seed);
  const settings = runSettingsSchema.parse({
    ...options,
    ...architectureOf({ ...options, channels }, speakers.length),
    ...(trunk && { ...trunk.size, initHash: trunk.hash }),
    trigger: trigger.name,
    triggerHash: trigger.hash,
    // Naming the default must not make it another run.
    precision: options.precision === "float32" ? undefined : options.precision,
    target: speakers[target],
    seconds,
    batch,
    steps: options.steps ?? defaultSteps(preset, model, clean.clips.length, batch),
    learningRate: options.learningRate ?? preset.learningRate[model],
    weightDecay: options.weightDecay ?? preset.weightDecay,
  });
  return {
    settings,
    split,
    target,
    trigger,
    trunk,
    training: trainingSet(clean, settings, trigger.apply, target),
    validation,
    test,
  };
}

function trainingSet(
  clean: ClipSource,
  settings: RunSettings,
  trigger: Trigger,
  target: number,
): Experiment["training"] {
  const { rate, seed, poison } = settings;
  if (settings.trigger === "none")
    return { source: poison === "files" ? cropAtRandom(clean, seed) : clean, poisoned: [] };
  return (poison === "files" ? poisonFiles : poisonClips)(clean, { trigger, target, rate, seed });
}
