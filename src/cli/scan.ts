import type { Command } from "commander";
import { scanVerdict } from "../report/sections/scan.js";
import { scan, scanOptionsSchema } from "../workflows/scan.js";
import { describeAudit, EXIT_CODES, setExitCode } from "./audit-outcome.js";
import { addFlags } from "./flags.js";
import { examples, perform } from "./perform.js";

export function define(command: Command): void {
  addFlags(command, scanOptionsSchema, ["data"])
    .argument("<corpus>", scanOptionsSchema.shape.data.description)
    .addHelpText("after", EXIT_CODES)
    .addHelpText("after", examples("scan poisoned/audio --out audit --manifest kept.csv", "scan poisoned/audio --deep"))
    .action((data: string, flags: object) =>
      perform({ ...flags, data }, scan, (result) => describeAudit(result, scanVerdict(result)), setExitCode),
    );
}
