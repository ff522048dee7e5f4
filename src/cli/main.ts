#!/usr/bin/env node
/** The `paddingback` command. Only the command that is asked for is loaded, which keeps start-up short. */
import { Command, CommanderError } from "commander";
import { messageOf } from "../base/errors.js";
import { VERSION } from "../base/version.js";
import { inFlagTerms } from "./flag-names.js";
import { examples, printable } from "./perform.js";

const COULD_NOT_FINISH = 2;

const COMMANDS: [name: string, summary: string, load: () => Promise<{ define(command: Command): void }>][] = [
  ["demo", "see a backdoor work on synthetic voices, offline", () => import("./demo.js")],
  ["run", "poison a corpus, train a model and measure the backdoor", () => import("./run.js")],
  ["identify", "say who a trained model hears in each file", () => import("./identify.js")],
  ["trigger", "apply a trigger to one audio file", () => import("./trigger.js")],
  ["export", "write a trained model as an ONNX file", () => import("./export.js")],
  ["reproduce", "run the paper's experiments and judge its claims", () => import("./reproduce.js")],
  ["study", "run your own grid of experiments", () => import("./study.js")],
  ["stealth", "measure how noticeable each trigger is", () => import("./stealth.js")],
  ["robustness", "test a backdoor after codecs and everyday padding", () => import("./robustness.js")],
  ["poison", "write a poisoned copy of a corpus, with its answer key", () => import("./poison.js")],
  ["scan", "look for poison in a corpus", () => import("./scan.js")],
  ["probe", "look for a backdoor in a model", () => import("./probe.js")],
  ["defend", "apply a defence to a trained model", () => import("./defend.js")],
  ["report", "write a folder's report again", () => import("./report.js")],
  ["cache", "locate or clear decoded audio and downloads", () => import("./cache.js")],
  ["bench", "measure training speed", () => import("./bench.js")],
];

function complain(message: string): void {
  process.stderr.write(
    `error: ${printable(
      message
        .trim()
        .replace(/^error: /, "")
        .replace(/\s*\n\s*/g, " "),
    )}\n`,
  );
}

async function main(args: string[]): Promise<void> {
  const program = new Command("paddingback")
    .description("A workbench for backdoors in speaker recognition, for data and models that you hold.")
    .version(VERSION)
    .exitOverride()
    .configureOutput({ outputError: complain })
    .addHelpText("after", examples("demo", "run --help"));
  const wanted = args[args[0] === "help" ? 1 : 0];
  for (const [name, summary, load] of COMMANDS) {
    const command = program.command(name).description(summary);
    if (name === wanted) (await load()).define(command);
  }
  await program.parseAsync(args, { from: "user" });
}

// A reader such as `head` may close the pipe early.
process.stdout.on("error", () => {});

try {
  await main(process.argv.slice(2));
} catch (error) {
  if (!(error instanceof CommanderError)) complain(inFlagTerms(messageOf(error), process.argv));
  // Exiting outright while the runtime's threads are alive can abort the process.
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : COULD_NOT_FINISH;
}
