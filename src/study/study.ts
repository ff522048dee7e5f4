/** The user's own grid. */
import { z } from "zod";
import type { Hooks } from "../base/progress.js";
import { parseWith } from "../base/schema.js";
import { pathSchema } from "../workflows/settings.js";
import { conduct, executionSchema, type Study } from "./conduct.js";
import { type GridInput, gridSchema } from "./grid.js";
import { Planner } from "./plan.js";
import { readStudyFile } from "./study-file.js";

const studyOptionsSchema = executionSchema.extend({ grid: z.union([pathSchema, z.looseObject({})]) });

/** `grid` is the path of a YAML file, or the same settings as an object. */
export type StudyOptions = z.input<typeof executionSchema> & { grid: string | GridInput };

/** A failed cell is listed in `failures`; the others still run. */
export async function study(given: StudyOptions, hooks: Hooks = {}): Promise<Study> {
  const { grid, ...options } = parseWith(studyOptionsSchema, given);
  const planner = new Planner(hooks);
  const cells = await planner.plan([
    typeof grid === "string" ? await readStudyFile(grid) : parseWith(gridSchema, grid),
  ]);
  return conduct({ kind: "study", planner, cells, wanted: cells }, options, hooks);
}
