/** `npm run bench`. It wants an otherwise idle machine. */
import { availableParallelism, cpus } from "node:os";
import { resolve } from "node:path";
import { Argument, Command } from "commander";
import { textTable } from "../dist/report/format.js";
import { commandTable } from "./commands.js";
import { scoringTable, trainingTable } from "./models.js";
import { studyTable } from "./studies.js";

const PARTS = ["training", "scoring", "study", "commands"] as const;

const program = new Command("npm run bench --")
  .addArgument(new Argument("[parts...]", "all by default").choices(PARTS))
  .option("--data <corpus>", "the large input, such as LibriSpeech/test-clean")
  .option("--python <program>", "a Python with PyTorch, to compare with")
  .option("--rounds <number>", "turns of each side in training and scoring", "3")
  .parse();
const { data, python, rounds } = program.opts<{ data?: string; python?: string; rounds: string }>();
const parts = PARTS.filter((part) => program.args.length === 0 || program.args.includes(part));
if (!/^[1-9]\d*$/.test(rounds)) program.error(`error: --rounds takes a whole number above 0, not ${rounds}`);

const tables = {
  training: () => trainingTable(Number(rounds), python),
  scoring: () => scoringTable(Number(rounds), python),
  study: data && (() => studyTable(resolve(data))),
  commands: () => commandTable(data && resolve(data)),
};

console.log(`${availableParallelism()} cores of ${cpus()[0].model}, Node ${process.versions.node}`);
for (const part of parts) {
  const make = tables[part];
  console.log(`\n${make ? textTable(await make()) : `The ${part} part needs --data.`}`);
}
