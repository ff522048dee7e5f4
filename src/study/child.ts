/** The process that a study starts for each cell. A worker thread will not do: stopping one mid-step aborts everything. */
import { messageOf } from "../base/errors.js";
import { type Assignment, completeCell } from "./cell.js";

export type ChildMessage = { trained: number } | { failure: string };

const stop = new AbortController();
const tell = (message: ChildMessage): unknown => process.connected && process.send?.(message, () => {});

// The channel closes however the study ends, SIGKILL included.
for (const event of ["disconnect", "SIGINT", "SIGTERM"]) process.on(event, () => stop.abort());

process.once("message", async (assignment: Assignment) => {
  let trained = 0;
  try {
    await completeCell(assignment, {
      signal: stop.signal,
      onProgress({ task, done, total }) {
        if (task !== "Training" || done / total <= trained) return;
        trained = done / total;
        tell({ trained });
      },
    });
  } catch (error) {
    tell({ failure: messageOf(error) });
    process.exitCode = 2;
  }
  process.channel?.unref();
});
