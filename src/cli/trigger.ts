import type { Command } from "commander";
import { SAMPLE_RATE } from "../audio/samples.js";
import { counted } from "../report/format.js";
import { TRIGGER_NAMES, type TriggerName } from "../triggers/table.js";
import { type TriggeredFile, triggerFile, triggerFileOptionsSchema } from "../workflows/trigger-file.js";
import { addFlags } from "./flags.js";
import { examples, perform } from "./perform.js";

function describe({ output, trigger, inputSamples, outputSamples, sourceRate, sourceChannels }: TriggeredFile): string {
  const isConverted = sourceRate !== SAMPLE_RATE || sourceChannels > 1;
  const conversion = isConverted ? `, converted from ${sourceRate} Hz and ${counted(sourceChannels, "channel")}` : "";
  return `Wrote ${output} with ${trigger}: ${counted(inputSamples, "sample")} in, ${outputSamples.toLocaleString("en")} out, at 16 kHz mono${conversion}`;
}

export function define(command: Command): void {
  addFlags(command, triggerFileOptionsSchema, ["trigger", "input", "output"])
    .argument("<trigger>", TRIGGER_NAMES.join(", "))
    .argument("<input>", "an audio file")
    .argument("<output>", "a .wav or .flac file to write")
    .addHelpText(
      "after",
      examples(
        "trigger padding-zero clip.wav padded.wav",
        "trigger padding-repeat clip.wav padded.wav --length 400 --keep-length",
      ),
    )
    .action((trigger: TriggerName, input: string, output: string, flags: object) =>
      perform({ ...flags, trigger, input, output }, triggerFile, describe),
    );
}
