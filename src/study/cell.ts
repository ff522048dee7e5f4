/** Does what one cell still lacks, storing each part as it is measured. */
import { isDeepStrictEqual } from "node:util";
import type { Hooks } from "../base/progress.js";
import { parseWith } from "../base/schema.js";
import { isModulePath } from "../base/user-module.js";
import { using } from "../graph/session.js";
import { openScorer } from "../models/scorer.js";
import { defend } from "../workflows/defend.js";
import { controlRate } from "../workflows/measure.js";
import { reopenRun, reopenSchema } from "../workflows/reopen.js";
import { robustness } from "../workflows/robustness.js";
import { run } from "../workflows/run.js";
import { runResultsSchema } from "../workflows/run-folder.js";
import { stealth } from "../workflows/stealth.js";
import { type CellResult, cellResultSchema, readCell, runFolderOf, writeCell } from "./folder.js";
import type { Cell, RunCell } from "./plan.js";

export interface Assignment {
  cell: Cell;
  out: string;
  threads: number;
}

function missing<T>(wanted: Record<string, T>, stored: Record<string, unknown>): [string, T][] {
  return Object.entries(wanted).filter(([key]) => !(key in stored));
}

export function isFinished(cell: Cell, result: CellResult): boolean {
  if (cell.kind === "stealth") return result.stealth !== undefined;
  const lacking = [...missing(cell.defences, result.defences), ...missing(cell.controls, result.controls)];
  return result.run !== undefined && lacking.length === 0 && (!cell.robustness || result.robustness !== undefined);
}

async function completeRun(
  cell: RunCell,
  { out, threads }: Assignment,
  result: CellResult,
  save: () => void,
  hooks: Hooks,
): Promise<void> {
  const { data, trigger, device } = cell.options;
  const folder = runFolderOf(out, cell.id);
  const length = [cell.options.length].flat().join("-");
  const trained = runResultsSchema.parse(await run({ ...cell.options, length, out: folder, threads }, hooks));
  // A cell carried here without its weights was trained again, and one row must not mix two models' figures.
  if (!isDeepStrictEqual(result.run, trained))
    Object.assign(result, { defences: {}, controls: {}, robustness: undefined });
  result.run = trained;
  // A clean run has already scored the paddings at its own length.
  for (const [key, { trigger, length }] of missing(cell.controls, result.controls)) {
    const known = length === cell.settings.length && result.run.controls?.[trigger];
    if (known) result.controls[key] = known;
  }
  save();

  const reopen = { run: folder, data, threads, device, triggerModule: isModulePath(trigger) ? trigger : undefined };
  const controls = missing(cell.controls, result.controls);
  if (controls.length > 0) {
    const { model, experiment } = await reopenRun(parseWith(reopenSchema, reopen), hooks);
    await using(openScorer(model, { threads, device }), async (scorer) => {
      for (const [key, settings] of controls)
        result.controls[key] = await controlRate(scorer, experiment, settings, hooks);
    });
    save();
  }
  if (cell.robustness && !result.robustness) {
    result.robustness = await robustness(reopen, hooks);
    save();
  }
  for (const [key, defence] of missing(cell.defences, result.defences)) {
    result.defences[key] = await defend({ ...reopen, with: defence }, hooks);
    save();
  }
}

export async function completeCell(assignment: Assignment, hooks: Hooks): Promise<void> {
  const { cell, out, threads } = assignment;
  const result = readCell(out, cell.id);
  // Parsing keeps the figures and drops the paths, so that a cell's file can be shared.
  const save = (): void => writeCell(out, cell.id, cellResultSchema.parse(result));
  if (cell.kind === "run") return completeRun(cell, assignment, result, save, hooks);
  result.stealth = await stealth({ ...cell.options, threads }, hooks);
  save();
}
