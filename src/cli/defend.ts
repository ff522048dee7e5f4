import type { Command } from "commander";
import { percent } from "../report/format.js";
import { defenceTables } from "../report/sections/defence.js";
import { terminalText } from "../report/terminal.js";
import { type Defended, type DefendOptions, defend, defendOptionsSchema } from "../workflows/defend.js";
import { addFlags } from "./flags.js";
import { examples, perform } from "./perform.js";

function describe(result: Defended): string {
  const { before, after, unit, amount, out } = result;
  const change = (key: "benignAccuracy" | "attackSuccessRate"): string =>
    `${percent(before[key], 1)} to ${percent(after[key], 1)}`;
  const collapse = after.verdict === "collapsed" ? " The model has collapsed onto the target." : "";
  const outcome = `${unit} ${amount}: BA goes from ${change("benignAccuracy")}, ASR from ${change("attackSuccessRate")}.${collapse}`;
  return `${terminalText(defenceTables(result, result.defence))}\n\n${outcome}\nSaved in ${out}`;
}

export function define(command: Command): void {
  addFlags(command, defendOptionsSchema, ["run"])
    .argument("<run>", "a finished run's folder")
    .addHelpText(
      "after",
      examples("defend runs/zero --with unlearn --variants", "defend runs/zero --with prune --ratio 0.9"),
    )
    .action((run: string, flags: DefendOptions) => perform({ ...flags, run }, defend, describe));
}
