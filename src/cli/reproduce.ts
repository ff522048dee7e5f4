import type { Command } from "commander";
import { PARTS, type ReproduceOptions, reproduce, reproduceOptionsSchema } from "../study/reproduce.js";
import { addFlags } from "./flags.js";
import { examples, perform } from "./perform.js";
import { describeStudy, failIfAnyCellDid } from "./study-outcome.js";

export function define(command: Command): void {
  addFlags(command, reproduceOptionsSchema, ["part"])
    .argument("[part]", `${PARTS.join(", ")} (default: all)`)
    .addHelpText(
      "after",
      examples(
        "reproduce --data LibriSpeech/test-clean --out runs/paper",
        "reproduce table1 --data LibriSpeech/test-clean --out runs/paper",
      ),
    )
    .action((part: ReproduceOptions["part"], flags: ReproduceOptions) =>
      perform({ ...flags, part }, reproduce, describeStudy, failIfAnyCellDid),
    );
}
