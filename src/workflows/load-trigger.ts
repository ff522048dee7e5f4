/** Builds a trigger from its settings, reading the user's pattern or module where they name one. */
import { basename } from "node:path";
import { readAudio } from "../audio/files.js";
import { bytesOf } from "../base/collections.js";
import { digest } from "../base/digest.js";
import { InputError, messageOf } from "../base/errors.js";
import { hashOfModule, isModulePath, loadUserFunction } from "../base/user-module.js";
import { TRIGGERS, type TriggerSettings } from "../triggers/table.js";
import type { Trigger } from "../triggers/trigger.js";

export interface LoadedTrigger {
  /** For a module, its file's name. */
  name: string;
  apply: Trigger;
  /** Of the pattern or module, if there is one. */
  hash?: string;
  pattern?: Float32Array;
}

async function userTrigger(path: string, { length }: TriggerSettings): Promise<Trigger> {
  const apply = await loadUserFunction(path);
  return (samples, context) => {
    try {
      const result = apply(samples.slice(), { ...context, length });
      if (!(result instanceof Float32Array)) throw new Error("it must return a Float32Array");
      if (context.keepLength ? result.length !== samples.length : result.length < samples.length) {
        throw new Error(
          `it returned ${result.length} samples for ${samples.length} with keepLength ${context.keepLength}`,
        );
      }
      if (!result.every(Number.isFinite)) throw new Error("it returned samples that are not finite");
      return result;
    } catch (error) {
      throw new InputError(`trigger ${path} failed: ${messageOf(error)}`);
    }
  };
}

export async function loadTrigger(settings: TriggerSettings & { seed: number }): Promise<LoadedTrigger> {
  const { trigger } = settings;
  if (isModulePath(trigger))
    return { name: basename(trigger), apply: await userTrigger(trigger, settings), hash: hashOfModule(trigger) };

  const path = trigger === "blended" ? settings.pattern : undefined;
  const pattern = path === undefined ? undefined : (await readAudio(path)).samples;
  if (pattern?.every((sample) => sample === 0))
    throw new InputError(`${path}: the pattern is silent, so it would plant nothing`);
  const apply = await TRIGGERS[trigger].create({ ...settings, pattern });
  return { name: trigger, apply, pattern, hash: pattern && digest(bytesOf(pattern)) };
}
