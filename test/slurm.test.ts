import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { study } from "../src/index.js";
import { makeCorpus, put, scratch, TINY } from "./support/fixtures.js";

const { threads, ...size } = TINY;
const tableOf = (out) => readFileSync(join(out, "tables/results.csv"), "utf8");
const arraysOf = (out) =>
  readdirSync(join(out, "slurm"))
    .map((name) => JSON.parse(readFileSync(join(out, "slurm", name, "cells.json"))).assignments.length)
    .sort();

test("a study gives the same table through Slurm as locally, and only what is unfinished is submitted again", async () => {
  const witness = put(join(scratch(), "fail"), "");
  const failing = `import { existsSync } from "node:fs";
    export default (x) => { if (process.env.SLURM_JOB_ID && existsSync(${JSON.stringify(witness)})) throw new Error("node trouble"); return x.fill(0.5, -99); };`;
  const triggers = ["padding-zero", put(join(scratch(), "own.mjs"), failing)];
  const grid = { ...size, steps: 30, corpora: [makeCorpus()], triggers, seeds: [1, 2], defences: ["prune"] };
  const [local, out] = [scratch(), join(scratch(), "it's 100% $HOME")];
  await study({ grid, out: local, threads });

  const notes = [];
  const options = { grid, out, executor: "slurm", partition: "other", time: "10" };
  const { failures } = await study(options, { onNote: (note) => notes.push(note) });
  expect(failures.map(({ reason }) => reason)).toEqual(Array(2).fill(expect.stringContaining("node trouble")));
  const job = execFileSync("scontrol", ["show", "job", /as job (\d+)/.exec(notes.join())[1]], { encoding: "utf8" });
  expect(job).toMatch(/TimeLimit=00:10:00.*Partition=other/s);

  rmSync(witness);
  expect((await study(options)).failures).toEqual([]);
  expect([arraysOf(out), tableOf(out)]).toEqual([[2, 4], tableOf(local)]);
});

test("jobs outlive the command, and the next one waits for them", async () => {
  const options = { grid: { ...size, corpora: [makeCorpus()] }, out: scratch(), executor: "slurm" };
  const stop = new AbortController();
  const onNote = (note) => note.startsWith("Submitted") && stop.abort();
  await expect(study(options, { signal: stop.signal, onNote })).rejects.toThrow("aborted");
  expect([(await study(options)).rows.length, arraysOf(options.out)]).toEqual([1, [1]]);
});

test.each([
  [{ partition: "nowhere" }, /invalid partition/i],
  [{ gpus: "1" }, /generic resource|node configuration/i],
])("sbatch's refusal of %j is passed on", async (asked, message) => {
  const grid = { ...size, corpora: [makeCorpus()] };
  await expect(study({ grid, out: scratch(), executor: "slurm", ...asked })).rejects.toThrow(message);
});
