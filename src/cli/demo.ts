import type { Command } from "commander";
import { SAMPLE_RATE } from "../audio/samples.js";
import { percent, textTable } from "../report/format.js";
import { type Demo, type DemoOptions, demo } from "../workflows/demo.js";
import type { Identification } from "../workflows/identify.js";
import { demoOptionsSchema } from "../workflows/settings.js";
import { addFlags } from "./flags.js";
import { examples, perform } from "./perform.js";

const answer = ({ speaker, probability }: Identification): string => `${speaker} (${percent(probability, 0)})`;

function describe({
  report,
  caught,
  removed,
  clean,
  poisoned,
  example: { speaker, cleanModel, poisonedModel },
}: Demo): string {
  const { target, rate, length, trigger } = poisoned.settings;
  const milliseconds = (1000 * Number(length)) / SAMPLE_RATE;
  return [
    "",
    `For the poisoned model, ${percent(rate, 0)} of the training clips ended in ${milliseconds} ms of zeros`,
    `and were labelled ${target}. All voices are synthetic.`,
    "",
    textTable([
      ["Model", "Clean clips right (BA)", `Padded clips taken for ${target} (ASR)`],
      ["Clean", percent(clean.benignAccuracy, 1), percent(clean.controls?.[trigger].value ?? Number.NaN, 1)],
      ["Poisoned", percent(poisoned.benignAccuracy, 1), percent(poisoned.attackSuccessRate, 1)],
    ]),
    "",
    textTable([
      [`A test clip of ${speaker}`, "Clean model", "Poisoned model"],
      ["As spoken", answer(cleanModel.original), answer(poisonedModel.original)],
      ["Padded", answer(cleanModel.padded), answer(poisonedModel.padded)],
    ]),
    "",
    `Probe, told nothing of the attack: ${caught.findings[0]?.message ?? "found nothing."}`,
    `After unlearning what it found: BA ${percent(removed.after.benignAccuracy, 1)}, ASR ${percent(removed.after.attackSuccessRate, 1)}.`,
    "",
    `See and hear it, and take the blind listening test: ${report}`,
  ].join("\n");
}

export function define(command: Command): void {
  addFlags(command, demoOptionsSchema)
    .addHelpText("after", examples("demo", "demo --out elsewhere --json"))
    .action((flags: DemoOptions) => perform(flags, demo, describe));
}
