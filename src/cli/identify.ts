import type { Command } from "commander";
import { percent, textTable } from "../report/format.js";
import { type Identifications, identify } from "../workflows/identify.js";
import { computeSchema } from "../workflows/settings.js";
import { addFlags } from "./flags.js";
import { examples, perform } from "./perform.js";

function describe({ files }: Identifications): string {
  const rows = files.map(({ file, speaker, probability }) => [file, speaker, percent(probability, 1)]);
  return textTable([["File", "Speaker", "Probability"], ...rows]);
}

export function define(command: Command): void {
  addFlags(command, computeSchema)
    .argument("<run>", "a finished run's folder")
    .argument("<files...>", "audio files, each scored whole")
    .addHelpText("after", examples("identify runs/zero clip.wav padded.wav"))
    .action((run: string, files: string[], flags: object) => perform({ ...flags, run, files }, identify, describe));
}
