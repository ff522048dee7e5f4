import type { Command } from "commander";
import { robustnessTables } from "../report/sections/robustness.js";
import { terminalText } from "../report/terminal.js";
import { robustness, robustnessOptionsSchema } from "../workflows/robustness.js";
import { addFlags } from "./flags.js";
import { examples, perform } from "./perform.js";

export function define(command: Command): void {
  addFlags(command, robustnessOptionsSchema, ["run"])
    .argument("<run>", "a finished run's folder")
    .addHelpText("after", examples("robustness runs/zero"))
    .action((run: string, flags: object) =>
      perform({ ...flags, run }, robustness, (result) => terminalText(robustnessTables(result))),
    );
}
