/** Brings files into the store on all cores. */
import { once as nextEvent } from "node:events";
import { createRequire } from "node:module";
import { availableParallelism } from "node:os";
import { setImmediate as yieldToEvents } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { range } from "../base/collections.js";
import { InputError } from "../base/errors.js";
import type { Hooks } from "../base/progress.js";
import { alreadyDecoded, type Decoded, decodeIntoStore } from "./decode-one.js";

/** With fewer files than this, a worker takes longer to start than to help. */
const FILES_PER_WORKER = 24;

async function decodeIn(worker: Worker, path: string): Promise<Decoded> {
  worker.postMessage(path);
  try {
    return (await nextEvent(worker, "message"))[0];
  } catch (error) {
    // An error keeps its name between threads, but not its class.
    throw error instanceof Error && error.name === "InputError" ? new InputError(error.message) : error;
  }
}

export async function decodeAll(
  paths: readonly string[],
  threads = availableParallelism(),
  hooks: Hooks = {},
): Promise<Decoded[]> {
  const results = paths.map(alreadyDecoded);
  const waiting = range(paths.length)
    .filter((index) => !results[index])
    .reverse();
  const total = waiting.length;
  let done = 0;

  async function drain(decode: (path: string) => Promise<Decoded>): Promise<void> {
    for (let index = waiting.pop(); index !== undefined; index = waiting.pop()) {
      hooks.signal?.throwIfAborted();
      results[index] = await decode(paths[index]);
      hooks.onProgress?.({ task: "Decoding", done: ++done, total });
      await yieldToEvents();
    }
  }

  const script = createRequire(import.meta.url).resolve("#decode-worker");
  const workerCount = Math.min(threads, Math.floor(total / FILES_PER_WORKER));
  const workers = range(workerCount > 1 ? workerCount : 0).map(() => new Worker(script, { execArgv: [] }));
  try {
    if (workers.length === 0) await drain(decodeIntoStore);
    await Promise.all(workers.map((worker) => drain((path) => decodeIn(worker, path))));
  } finally {
    await Promise.all(workers.map((worker) => worker.terminate()));
  }
  return results as Decoded[];
}
