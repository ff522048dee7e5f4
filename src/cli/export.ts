import type { Command } from "commander";
import { z } from "zod";
import { type Exported, exportOnnx } from "../workflows/export.js";
import { addFlags } from "./flags.js";
import { examples, perform } from "./perform.js";

function describe({ output, bytes, speakers, leastSamples }: Exported): string {
  return [
    `Wrote ${output} (${(bytes / 1e6).toFixed(1)} MB)`,
    `  in:  wave [batch, samples], 16 kHz, at least ${leastSamples} samples`,
    `  out: scores [batch, ${speakers.length}], embedding [batch, size]`,
  ].join("\n");
}

export function define(command: Command): void {
  addFlags(command, z.object({}))
    .argument("<run>", "a finished run's folder")
    .argument("<output>", "the .onnx file to write")
    .addHelpText("after", examples("export runs/zero model.onnx"))
    .action((run: string, output: string, flags: object) => perform({ ...flags, run, output }, exportOnnx, describe));
}
