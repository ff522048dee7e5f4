import type { Command } from "commander";
import { counted } from "../report/format.js";
import { type PoisonedCopy, type PoisonOptions, poison, poisonOptionsSchema } from "../workflows/poison.js";
import { addFlags } from "./flags.js";
import { examples, perform } from "./perform.js";

function describe({ audio, answerKey, target, files, poisoned }: PoisonedCopy): string {
  return `Wrote ${counted(files, "file")} to ${audio}, ${poisoned} of them poisoned and labelled ${target}\nAnswer key: ${answerKey}`;
}

export function define(command: Command): void {
  addFlags(command, poisonOptionsSchema)
    .addHelpText(
      "after",
      examples("poison --data LibriSpeech/test-clean --trigger padding-wrap --rate 0.02 --out poisoned"),
    )
    .action((flags: PoisonOptions) => perform(flags, poison, describe));
}
