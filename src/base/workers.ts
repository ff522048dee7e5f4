/** One job for each of many files, spread over worker threads. */
import { once as nextEvent } from "node:events";
import { createRequire } from "node:module";
import { availableParallelism } from "node:os";
import { setImmediate as yieldToEvents } from "node:timers/promises";
import { parentPort, Worker } from "node:worker_threads";
import { range } from "./collections.js";
import { InputError } from "./errors.js";
import type { Hooks } from "./progress.js";

/** With fewer files than this, a worker takes longer to start than to help. */
const FILES_PER_WORKER = 24;

export interface FileJob<Result> {
  /** Shown as progress. */
  task: string;
  perform(path: string): Promise<Result>;
  /** The name, in package.json's `imports`, of a script that calls `serve` with this job. */
  script: string;
}

export function serve<Result>({ perform }: FileJob<Result>): void {
  parentPort?.on("message", async (path: string) => parentPort?.postMessage(await perform(path)));
}

async function ask<Result>(worker: Worker, path: string): Promise<Result> {
  worker.postMessage(path);
  try {
    return (await nextEvent(worker, "message"))[0];
  } catch (error) {
    // An error keeps its name between threads, but not its class.
    throw error instanceof Error && error.name === "InputError" ? new InputError(error.message) : error;
  }
}

/** Results reach `receive` nearly in order, and are not kept. */
export async function forEachFile<Result>(
  job: FileJob<Result>,
  paths: readonly string[],
  receive: (result: Result, index: number) => void,
  { threads = availableParallelism(), signal, onProgress }: Hooks & { threads?: number },
): Promise<void> {
  let [next, done] = [0, 0];
  async function drain(perform: (path: string) => Promise<Result>): Promise<void> {
    for (let index = next++; index < paths.length; index = next++) {
      signal?.throwIfAborted();
      receive(await perform(paths[index]), index);
      onProgress?.({ task: job.task, done: ++done, total: paths.length });
      await yieldToEvents();
    }
  }

  const count = Math.min(threads, Math.floor(paths.length / FILES_PER_WORKER));
  if (count < 2) return drain(job.perform);
  const workers = range(count).map(
    () => new Worker(createRequire(import.meta.url).resolve(job.script), { execArgv: [] }),
  );
  try {
    await Promise.all(workers.map((worker) => drain((path) => ask(worker, path))));
  } finally {
    await Promise.all(workers.map((worker) => worker.terminate()));
  }
}
