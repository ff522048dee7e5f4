import type { Command } from "commander";
import { rateRows, verdictOf } from "../report/evaluation-text.js";
import { counted, textTable } from "../report/format.js";
import { type Run, run } from "../workflows/run.js";
import { type RunOptions, runOptionsSchema } from "../workflows/settings.js";
import { addFlags } from "./flags.js";
import { examples, perform } from "./perform.js";

function describe(result: Run): string {
  const { poisonedCrops: crops } = result;
  const lines = ["", textTable(rateRows(result)), "", verdictOf(result, result.settings)];
  if (crops) lines.push(`${crops.heldTrigger} of ${counted(crops.drawn, "poisoned crop")} held any of the trigger.`);
  return [...lines, `Saved in ${result.out}; open report.html there`].join("\n");
}

export function define(command: Command): void {
  addFlags(command, runOptionsSchema)
    .addHelpText("after", "\nThe preset sets --channels to --weight-decay where they are not given.")
    .addHelpText(
      "after",
      examples(
        "run --data LibriSpeech/test-clean --trigger padding-zero --out runs/zero",
        "run --data LibriSpeech/test-clean --trigger none --out runs/clean",
      ),
    )
    .action((flags: RunOptions) => perform(flags, run, describe));
}
