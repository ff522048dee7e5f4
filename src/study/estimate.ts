/** How long cells will take, from a few timed steps of each size of model on this machine. */
import { total } from "../base/collections.js";
import type { Hooks } from "../base/progress.js";
import { type Benchmark, bench } from "../workflows/bench.js";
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

function clipsOfWork({ settings, testClips, defences, controls, robustness }: RunCell, isTrained: boolean): number {
  const passes = total([
    PASSES.run,
    Object.keys(controls).length,
    PASSES.defence * Object.keys(defences).length,
    robustness ? PASSES.robustness : 0,
  ]);
  return (isTrained ? 0 : settings.steps * settings.batch) + SCORING_COST * passes * testClips;
}

export async function estimate(
  cells: readonly Cell[],
  isTrained: (cell: RunCell) => boolean,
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
    const { model, channels, aggregation, batch, seconds: clipSeconds } = cell.settings;
    const size = {
      model,
      channels,
      aggregation,
      batch,
      seconds: clipSeconds,
      speakers: cell.speakerCount,
      steps: 3,
      threads,
    };
    const timing = timings.get(JSON.stringify(size)) ?? (await bench(size, { signal }));
    timings.set(JSON.stringify(size), timing);
    seconds.push(START_UP_SECONDS + clipsOfWork(cell, isTrained(cell)) / timing.clipsPerSecond);
  }
  return { seconds, peakMemoryMiB: Math.max(1, ...[...timings.values()].map(({ peakMemoryMiB }) => peakMemoryMiB)) };
}
