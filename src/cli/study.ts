import type { Command } from "commander";
import { executionSchema } from "../study/conduct.js";
import { type StudyOptions, study } from "../study/study.js";
import { addFlags } from "./flags.js";
import { examples, perform } from "./perform.js";
import { describeStudy, failIfAnyCellDid } from "./study-outcome.js";

export function define(command: Command): void {
  addFlags(command, executionSchema)
    .argument("<file>", "a YAML file that lists corpora, models, triggers, rates, lengths, seeds and defences")
    .addHelpText("after", examples("study grid.yaml --out runs/grid --estimate", "study grid.yaml --out runs/grid"))
    .action((grid: string, flags: StudyOptions) => perform({ ...flags, grid }, study, describeStudy, failIfAnyCellDid));
}
