import type { Command } from "commander";
import { z } from "zod";
import { report } from "../study/report.js";
import { addFlags } from "./flags.js";
import { examples, perform } from "./perform.js";

export function define(command: Command): void {
  addFlags(command, z.object({}))
    .argument("<folder>", "the output folder of run, demo, study, reproduce, stealth, scan or probe")
    .addHelpText("after", examples("report runs/paper"))
    .action((folder: string, flags: object) =>
      perform({ ...flags, folder }, report, (result) => `Wrote ${result.report}`),
    );
}
