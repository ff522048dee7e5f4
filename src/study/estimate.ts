/** How long cells will take, from a few timed steps of each size of model on this machine. */
import { existsSync } from "node:fs";
import { total } from "../base/collections.js";
import type { Hooks } from "../base/progress.js";
import { DEFENCES } from "../defences/table.js";
import { type Benchmark, bench } from "../workflows/bench.js";
import { filesOf } from "../workflows/run-folder.js";
import { readCell, runFolderOf } from "./folder.js";
import type { Cell, RunCell } from "./plan.js";

/** Scoring a clip takes about a third of training on it. */
const SCORING_COST = 1 / 3;
/** Work besides training, in passes over the test set. */
const PASSES = { run: 3, defence: 20, robustness: 12 };
const [START_UP_SECONDS, STEALTH_SECONDS] = [2, 30];

export interface Estimate {
  /** For each cell, on the threads that were timed. */
  seconds: number[];
  peakMemoryMiB: number;
}

const retrains = (name: string): boolean =>
  Object.hasOwn(DEFENCES, name) && "retrains" in DEFENCES[name as keyof typeof DEFENCES];

function clipsOfWork({ id, settings, testClips, defences, controls, robustness }: RunCell, out: string): number {
  const stored = readCell(out, id);
  const lacking = Object.keys(defences).filter((key) => !(key in stored.defences));
  const passes = total([
    PASSES.run,
    Object.keys(controls).filter((key) => !(key in stored.controls)).length,
    PASSES.defence * lacking.length,
    robustness && !stored.robustness ? PASSES.robustness : 0,
  ]);
  // A cell's figures can be there without its model, which must then be trained again.
  const trainings = Number(!existsSync(filesOf(runFolderOf(out, id)).weights)) + lacking.filter(retrains).length;
  return trainings * settings.steps * settings.batch + SCORING_COST * passes * testClips;
}

export async function estimate(
  cells: readonly Cell[],
  out: string,
  threads: number,
  { signal }: Hooks,
): Promise<Estimate> {
  const timings = new Map<string, Benchmark>();
  const seconds: number[] = [];
  for (const cell of cells) {
    if (cell.kind === "stealth") {
      seconds.push(STEALTH_SECONDS);
      continue;
    }
    const { model, channels, aggregation, batch, precision, seconds: clipSeconds } = cell.settings;
    const size = {
      model,
      channels,
      aggregation,
      batch,
      precision,
      seconds: clipSeconds,
      speakers: cell.speakerCount,
      steps: 3,
      threads,
      device: cell.options.device,
    };
    const timing = timings.get(JSON.stringify(size)) ?? (await bench(size, { signal }));
    timings.set(JSON.stringify(size), timing);
    seconds.push(START_UP_SECONDS + clipsOfWork(cell, out) / timing.clipsPerSecond);
  }
  return { seconds, peakMemoryMiB: Math.max(1, ...[...timings.values()].map(({ peakMemoryMiB }) => peakMemoryMiB)) };
}
