/** One job for each of many files, spread over worker threads. */
import { on } from "node:events";
import { createRequire } from "node:module";
import { availableParallelism } from "node:os";
import { setImmediate as yieldToEvents } from "node:timers/promises";
import { parentPort, Worker } from "node:worker_threads";
import { range } from "./collections.js";
import { InputError } from "./errors.js";
import type { Hooks } from "./progress.js";

/** With fewer files than this, a worker takes longer to start than to help. */
const FILES_PER_WORKER = 24;
/** So that a worker does not stand idle while its last answer is being handled. */
const REQUESTS_IN_HAND = 3;

export interface FileJob<Result, Request = string> {
  /** Shown as progress. */
  task: string;
  perform(request: Request): Promise<Result>;
  /** The name, in package.json's `imports`, of a script that calls `serve` with this job. */
  script: string;
}

export function serve<Result, Request>({ perform }: FileJob<Result, Request>): void {
  let turn = Promise.resolve();
  parentPort?.on("message", (request: Request) => {
    turn = turn.then(async () => parentPort?.postMessage(await perform(request)));
  });
}

/** A worker answers in the order in which it was asked. */
function askerOf<Result>(worker: Worker): (request: unknown) => Promise<Result> {
  const replies = on(worker, "message");
  return async (request) => {
    worker.postMessage(request);
    try {
      return (await replies.next()).value[0];
    } catch (error) {
      // An error keeps its name between threads, but not its class.
      throw error instanceof Error && error.name === "InputError" ? new InputError(error.message) : error;
    }
  };
}

/** Results reach `receive` nearly in order, and are not kept. */
export async function forEachFile<Result, Request>(
  job: FileJob<Result, Request>,
  requests: readonly Request[],
  receive: (result: Result, index: number) => void,
  { threads = availableParallelism(), signal, onProgress }: Hooks & { threads?: number },
): Promise<void> {
  let [next, done] = [0, 0];
  async function drain(perform: (request: Request) => Promise<Result>): Promise<void> {
    for (let index = next++; index < requests.length; index = next++) {
      signal?.throwIfAborted();
      receive(await perform(requests[index]), index);
      onProgress?.({ task: job.task, done: ++done, total: requests.length });
      await yieldToEvents();
    }
  }

  const count = Math.min(threads, Math.floor(requests.length / FILES_PER_WORKER));
  if (count < 2) return drain(job.perform);
  const workers = range(count).map(
    () => new Worker(createRequire(import.meta.url).resolve(job.script), { execArgv: [] }),
  );
  try {
    await Promise.all(workers.map(askerOf<Result>).flatMap((ask) => range(REQUESTS_IN_HAND).map(() => drain(ask))));
  } finally {
    await Promise.all(workers.map((worker) => worker.terminate()));
  }
}
