/** Runs cells as a Slurm job array. The study's folder, the corpus and the cache must be on a shared file system. */
import { execFile } from "node:child_process";
import { existsSync, mkdtempSync, realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { z } from "zod";
import { digest } from "../base/digest.js";
import { hasCode, InputError, messageOf } from "../base/errors.js";
import { makeFolder, readInput, writeAtomically } from "../base/files.js";
import type { Hooks } from "../base/progress.js";
import { writeStored } from "../base/schema.js";
import { counted } from "../report/format.js";
import { type Assignment, isFinished } from "./cell.js";
import { readCell } from "./folder.js";
import type { Failure } from "./plan.js";

/** Slurm's default limit. */
const MOST_IN_ARRAY = 1000;
const [FIRST_POLL_MS, LONGEST_POLL_MS] = [500, 30_000];
/** A busy controller drops requests now and then. */
const MOST_FAILED_POLLS = 5;

const word = z
  .string()
  .regex(/^[\w.,:=+-]+$/, "expected a value as sbatch takes it")
  .optional();

export const slurmSchema = z.object({
  partition: word.describe("slurm: the partition"),
  gpus: word.describe("slurm: GPUs for each cell, such as 1 or a100:1"),
  time: word.describe("slurm: the time limit for each cell, such as 4:00:00"),
  memory: word.describe("slurm: memory for each cell, such as 16G"),
  account: word.describe("slurm: the account to charge"),
});

type Options = z.output<typeof slurmSchema> & { out: string; jobs?: number };

async function slurm(program: "sbatch" | "squeue", args: string[]): Promise<string> {
  try {
    return (await promisify(execFile)(program, args)).stdout.trim();
  } catch (error) {
    if (hasCode(error, "ENOENT")) throw new InputError(`--executor slurm needs ${program}, which is not on the PATH`);
    throw new InputError(`${program} failed: ${(error as { stderr?: string }).stderr?.trim() || messageOf(error)}`);
  }
}

/** One name for all of a folder's jobs, by which a later command finds them again. */
const jobName = (out: string): string => `paddingback-${digest(realpathSync(out)).slice(0, 12)}`;

const queued = async (out: string): Promise<number> =>
  (await slurm("squeue", ["--noheader", "--all", "--array", "--format=%i", `--name=${jobName(out)}`]))
    .split("\n")
    .filter(Boolean).length;

/** Interrupting this leaves the jobs running. */
async function waitForJobs(out: string, total: number, hooks: Hooks): Promise<void> {
  let failedPolls = 0;
  for (let [left, gap] = [total, FIRST_POLL_MS]; left > 0; gap = Math.min(1.2 * gap, LONGEST_POLL_MS)) {
    await sleep(gap, undefined, hooks).catch(() => hooks.signal?.throwIfAborted());
    try {
      left = await queued(out);
      failedPolls = 0;
    } catch (error) {
      if (++failedPolls >= MOST_FAILED_POLLS) throw error;
    }
    hooks.onProgress?.({ task: "Study", done: total - left, total, label: `${total - left}/${total} cells` });
  }
}

/** So that no cell is submitted while an earlier command's job is still at work on it. */
export async function waitForEarlierJobs(out: string, hooks: Hooks): Promise<void> {
  const count = existsSync(out) ? await queued(out) : 0;
  if (count === 0) return;
  hooks.onNote?.(`Waiting for ${counted(count, "cell")} already in the queue as ${jobName(out)}`);
  await waitForJobs(out, count, hooks);
}

/** Gives the folder that holds each task's log. */
async function submit(assignments: readonly Assignment[], options: Options, hooks: Hooks): Promise<string> {
  const { out, jobs, partition, gpus, time, memory: mem, account } = options;
  makeFolder(join(out, "slurm"));
  const folder = mkdtempSync(resolve(out, "slurm", "array-"));
  const [list, script] = [join(folder, "cells.json"), join(folder, "task.sh")];
  writeStored(list, { assignments });
  // Paths travel as arguments, so no shell ever reads them.
  writeAtomically(script, '#!/bin/sh\nexec "$@"\n');
  const flags = {
    "job-name": jobName(out),
    array: `0-${assignments.length - 1}${jobs ? `%${jobs}` : ""}`,
    "cpus-per-task": assignments[0].threads,
    output: join(folder.replaceAll("%", "%%"), "%a.log"),
    export: "ALL",
    partition,
    "gpus-per-node": gpus,
    time,
    mem,
    account,
  };
  const given = Object.entries(flags).flatMap(([flag, value]) => (value === undefined ? [] : `--${flag}=${value}`));
  const task = createRequire(import.meta.url).resolve("#slurm-task");
  const [id] = (await slurm("sbatch", ["--parsable", ...given, script, process.execPath, task, list])).split(";");
  hooks.onNote?.(
    `Submitted ${counted(assignments.length, "cell")} as job ${id}. It goes on if you leave; scancel ${id} stops it`,
  );
  return folder;
}

function lastWordsIn(log: string): string {
  if (!existsSync(log)) return "its job ended before it began";
  return `${String(readInput(log)).trim().split("\n").at(-1) || "its job ended without a word"} (see ${log})`;
}

export async function runOnSlurm(
  assignments: readonly Assignment[],
  options: Options,
  hooks: Hooks,
): Promise<Failure[]> {
  const folders: string[] = [];
  for (let first = 0; first < assignments.length; first += MOST_IN_ARRAY)
    folders.push(await submit(assignments.slice(first, first + MOST_IN_ARRAY), options, hooks));
  await waitForJobs(options.out, assignments.length, hooks);
  return assignments.flatMap(({ cell, out }, index) => {
    if (isFinished(cell, readCell(out, cell.id))) return [];
    const log = join(folders[Math.floor(index / MOST_IN_ARRAY)], `${index % MOST_IN_ARRAY}.log`);
    return [{ cell: cell.id, reason: lastWordsIn(log) }];
  });
}
