import type { Command } from "commander";
import { listSome } from "../base/errors.js";
import { scanVerdict } from "../report/sections/scan.js";
import { type Scan, scan, scanOptionsSchema } from "../workflows/scan.js";
import { addFlags } from "./flags.js";
import { examples, perform } from "./perform.js";

const FOUND_A_BACKDOOR = 1;

function describe(result: Scan): string {
  const findings = result.findings.flatMap(({ severity, message, files }) => [
    `${severity.padEnd(10)}${message}`,
    `${"".padEnd(10)}${listSome(files, 2)}`,
    "",
  ]);
  return ["", ...findings, scanVerdict(result), `Report: ${result.report}`].join("\n");
}

function setExitCode({ verdict }: Scan): void {
  if (verdict === "backdoor") process.exitCode = FOUND_A_BACKDOOR;
}

export function define(command: Command): void {
  addFlags(command, scanOptionsSchema, ["data"])
    .argument("<corpus>", "a LibriSpeech tree, a VoxCeleb tree or a folder per speaker")
    .addHelpText("after", "\nThe exit code is 1 if a backdoor is found.")
    .addHelpText("after", examples("scan poisoned/audio --out audit --manifest kept.csv"))
    .action((data: string, flags: object) => perform({ ...flags, data }, scan, describe, setExitCode));
}
