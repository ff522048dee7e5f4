/** What a study gains by running its cells side by side. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { total } from "../dist/base/collections.js";
import { COMMAND, flagsOf, measure, SCRATCH } from "./measure.js";

const SEEDS = [1, 2, 3, 4];
const SETTINGS = { trigger: "padding-zero", steps: 600 };

export function studyTable(data: string): string[][] {
  const seconds = (...args: string[]): number => measure(process.execPath, [COMMAND, ...args]).seconds;
  const out = (name: string): string => join(SCRATCH, "throughput", name);
  const grid = join(SCRATCH, "throughput.yaml");
  writeFileSync(grid, JSON.stringify({ corpora: [data], seeds: SEEDS, ...SETTINGS }));
  // Neither side then pays for decoding.
  seconds("study", grid, "--out", out("study"), "--estimate");

  const together = seconds("study", grid, "--out", out("study"));
  const apart = total(
    SEEDS.map((seed) => seconds("run", ...flagsOf({ data, seed, out: out(`${seed}`), ...SETTINGS }))),
  );
  return [
    ["Cells", "As runs in turn, s", "As a study, s", "Throughput ×"],
    [String(SEEDS.length), apart.toFixed(1), together.toFixed(1), (apart / together).toFixed(2)],
  ];
}
