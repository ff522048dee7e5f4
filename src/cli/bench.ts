import type { Command } from "commander";
import { counted } from "../report/format.js";
import { type Benchmark, type BenchOptions, bench } from "../workflows/bench.js";
import { benchOptionsSchema } from "../workflows/settings.js";
import { addFlags } from "./flags.js";
import { examples, perform } from "./perform.js";

function describe({
  model,
  channels,
  batch,
  seconds,
  threads,
  precision,
  clipsPerSecond,
  peakMemoryMiB,
  parameters,
}: Benchmark): string {
  return [
    `${model}, ${channels} channels, ${counted(parameters, "parameter")}; batch ${batch} of ${seconds} s; ${counted(threads, "thread")}; ${precision}`,
    `${clipsPerSecond.toFixed(2)} clips a second, ${peakMemoryMiB} MiB at peak`,
  ].join("\n");
}

export function define(command: Command): void {
  addFlags(command, benchOptionsSchema)
    .addHelpText("after", examples("bench --model ecapa-tdnn --channels 512 --batch 32 --seconds 2 --threads 2"))
    .action((flags: BenchOptions) => perform(flags, bench, describe));
}
