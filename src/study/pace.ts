/** How this machine would share itself among the cells, and how long that would take. */
import { availableParallelism, totalmem } from "node:os";
import { total } from "../base/collections.js";
import type { Hooks } from "../base/progress.js";
import { estimate } from "./estimate.js";
import type { Cell } from "./plan.js";

const USABLE_MEMORY = 0.8;

export interface Pace {
  jobs: number;
  threads: number;
  /** For each cell, in proportion to its time. */
  costs: number[];
  estimatedSeconds: number;
}

export async function paceOf(
  cells: readonly Cell[],
  out: string,
  fixed: { jobs?: number; threads?: number },
  hooks: Hooks,
): Promise<Pace> {
  const cores = availableParallelism();
  const shareOfCores = (parts: number): number => Math.max(1, Math.floor(cores / Math.max(1, parts)));
  // How much memory a GPU has is not known, so cells take turns on it unless told otherwise.
  const isOnGpu = cells.some((cell) => cell.kind === "run" && cell.options.device !== "cpu");
  const fixedJobs = fixed.jobs ?? (isOnGpu ? 1 : undefined);
  const timedThreads = fixed.threads ?? shareOfCores(fixedJobs ?? cells.length);
  const { seconds, peakMemoryMiB } = await estimate(cells, out, timedThreads, hooks);
  const fitting = Math.floor((USABLE_MEMORY * totalmem()) / 2 ** 20 / peakMemoryMiB);
  const jobs = Math.max(1, Math.min(fixedJobs ?? Math.min(shareOfCores(timedThreads), fitting), cells.length));
  const threads = fixed.threads ?? shareOfCores(jobs);
  const speedUp = isOnGpu ? 1 : Math.min(cores, jobs * threads) / timedThreads;
  return { jobs, threads, costs: seconds, estimatedSeconds: total(seconds) / speedUp };
}
