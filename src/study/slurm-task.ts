/** What each task of a job array runs. Its argument is the array's list of cells. */
import { z } from "zod";
import { InputError, messageOf } from "../base/errors.js";
import { readStored } from "../base/schema.js";
import { type Assignment, completeCell } from "./cell.js";

const stop = new AbortController();
// Slurm sends this at the time limit, early enough to save a checkpoint.
process.on("SIGTERM", () => stop.abort(new InputError("stopped by Slurm; repeat the command to resume")));

try {
  const { assignments } = readStored(process.argv[2], z.object({ assignments: z.array(z.custom<Assignment>()) }));
  const assignment = assignments[Number(process.env.SLURM_ARRAY_TASK_ID)];
  console.error(assignment.cell.id);
  await completeCell(assignment, { signal: stop.signal, onNote: (note) => console.error(note) });
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 2;
}
