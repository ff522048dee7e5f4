import type { Command } from "commander";
import { stealthSection } from "../report/sections/stealth.js";
import { terminalText } from "../report/terminal.js";
import { type StealthOptions, stealth, stealthOptionsSchema } from "../workflows/stealth.js";
import { addFlags } from "./flags.js";
import { examples, perform } from "./perform.js";

export function define(command: Command): void {
  addFlags(command, stealthOptionsSchema)
    .addHelpText(
      "after",
      examples("stealth --data LibriSpeech/test-clean --trigger padding-zero style-5 --out stealth"),
    )
    .action((flags: StealthOptions) =>
      perform(flags, stealth, (result) => terminalText(stealthSection(result).blocks)),
    );
}
