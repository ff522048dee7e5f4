/** Runs cells side by side on this machine, a process each. */
import { fork } from "node:child_process";
import { once } from "node:events";
import { createRequire } from "node:module";
import { range, total } from "../base/collections.js";
import type { Hooks } from "../base/progress.js";
import type { Assignment } from "./cell.js";
import type { ChildMessage } from "./child.js";
import type { Failure } from "./plan.js";

/** Gives the reason if the cell failed. */
async function inChild(
  assignment: Assignment,
  onTrained: (share: number) => void,
  signal?: AbortSignal,
): Promise<string | undefined> {
  // What a user's module prints goes to stderr, since stdout may be holding JSON.
  const child = fork(createRequire(import.meta.url).resolve("#study-child"), {
    execArgv: [],
    stdio: ["ignore", 2, 2, "ipc"],
  });
  let failure: string | undefined;
  child.on("message", (message: ChildMessage) => {
    if ("failure" in message) failure = message.failure;
    else onTrained(message.trained);
  });
  const interrupt = (): unknown => child.kill();
  signal?.addEventListener("abort", interrupt);
  child.send(assignment);
  const [code, killedBy] = await once(child, "close");
  signal?.removeEventListener("abort", interrupt);
  return code === 0 ? undefined : (failure ?? `its process ended with ${killedBy ?? `code ${code}`}`);
}

/** `costs` weigh the cells in the progress bar. */
export async function runLocally(
  assignments: readonly Assignment[],
  costs: readonly number[],
  jobs: number,
  hooks: Hooks,
): Promise<Failure[]> {
  const waiting = range(assignments.length).reverse();
  const shares = assignments.map(() => 0);
  const failures: Failure[] = [];
  let ended = 0;
  const advance = (index: number, share: number): void => {
    shares[index] = share;
    const done = total(shares.map((part, i) => part * costs[i]));
    hooks.onProgress?.({ task: "Study", done, total: total(costs), label: `${ended}/${assignments.length} cells` });
  };

  async function work(): Promise<void> {
    for (let index = waiting.pop(); index !== undefined && !hooks.signal?.aborted; index = waiting.pop()) {
      const [at, { id }] = [index, assignments[index].cell];
      // Measuring follows training, so training alone never fills a cell's share.
      const reason = await inChild(assignments[at], (trained) => advance(at, 0.95 * trained), hooks.signal);
      if (hooks.signal?.aborted) return;
      if (reason) failures.push({ cell: id, reason });
      hooks.onNote?.(reason ? `Failed ${id}: ${reason}` : `Finished ${id}`);
      ended++;
      advance(at, 1);
    }
  }
  await Promise.all(range(jobs).map(work));
  hooks.signal?.throwIfAborted();
  return failures;
}
