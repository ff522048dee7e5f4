import type { Command } from "commander";
import { probeVerdict } from "../report/sections/probe.js";
import { type ProbeOptions, probe, probeOptionsSchema } from "../workflows/probe.js";
import { describeAudit, EXIT_CODES, setExitCode } from "./audit-outcome.js";
import { addFlags } from "./flags.js";
import { examples, perform } from "./perform.js";

export function define(command: Command): void {
  addFlags(command, probeOptionsSchema, ["model"])
    .argument("<model>", "a run's folder, an ONNX file, or ECAPA-TDNN or RawNet3 weights in safetensors")
    .addHelpText("after", EXIT_CODES)
    .addHelpText("after", examples("probe model.onnx --data LibriSpeech/test-clean"))
    .action((model: string, flags: ProbeOptions) =>
      perform({ ...flags, model }, probe, (result) => describeAudit(result, probeVerdict(result)), setExitCode),
    );
}
