import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { encodeWav } from "../src/audio/wav.js";
import { reproduce, study } from "../src/index.js";
import { CLI, cli, makeCorpus, projectPath, put, scratch, TINY, voice } from "./support/fixtures.js";

const { threads, ...SIZE } = TINY;
const yamlOf = (settings) =>
  Object.entries(settings)
    .map(([key, value]) => `${key}: ${JSON.stringify(value)}\n`)
    .join("");

test("killed with SIGKILL and started again, it gives the same table and repeats no finished run", async () => {
  const grid = put(
    join(scratch(), "grid.yaml"),
    yamlOf({ corpora: makeCorpus(), seeds: [1, 2, 3, 4], ...SIZE, steps: 30 }),
  );
  const [whole, killed] = [scratch(), scratch()];
  const first = cli("study", grid, "--out", whole, "--jobs", 2, "--json");
  expect(first.stderr).toMatch(/4 cells, 4 to run, 2 at a time with \d+ threads? each: about \d+ s/);
  expect(JSON.parse(first.stdout).rows).toMatchObject([{ seeds: [1, 2, 3, 4] }]);

  const child = spawn(process.execPath, [CLI, "study", grid, "--out", killed, "--jobs", "2"]);
  child.stderr.on("data", (text) => String(text).includes("Finished") && child.kill("SIGKILL"));
  // The pipe closes only when the cells' own processes have ended too.
  await once(child, "close");
  const finished = readdirSync(join(killed, "cells"))
    .filter((name) => name.endsWith(".json"))
    .map((name) => name.replace(".json", ""));
  expect([1, 2, 3]).toContain(finished.length);
  const stamps = () => finished.map((id) => statSync(join(killed, "runs", id, "weights.safetensors")).mtimeMs);
  const before = stamps();

  expect(cli("study", grid, "--out", killed).stderr).toContain(`${4 - finished.length} to run`);
  expect(stamps()).toEqual(before);
  expect(readFileSync(join(killed, "tables/results.csv"), "utf8")).toBe(
    readFileSync(join(whole, "tables/results.csv"), "utf8"),
  );
});

test("it survives cells that are refused, throw or die, and ends with exit code 2", () => {
  const folder = scratch();
  put(join(folder, "throws.mjs"), "export default () => { throw new Error('no luck'); };");
  put(join(folder, "dies.mjs"), "export default () => process.kill(process.pid, 'SIGKILL');");
  const settings = {
    corpora: makeCorpus(),
    triggers: ["throws.mjs", "dies.mjs", "tone"],
    rates: [0.001, 0.1],
    ...SIZE,
  };
  const { status, stdout } = cli(
    "study",
    put(join(folder, "grid.yaml"), yamlOf(settings)),
    "--out",
    scratch(),
    "--json",
  );
  const { rows, failures } = JSON.parse(stdout);
  expect([status, rows.map(({ trigger }) => trigger), failures.length]).toEqual([2, ["tone"], 5]);
  expect(failures.map(({ reason }) => reason).join()).toMatch(/(?=.*would poison 0)(?=.*no luck)(?=.*SIGKILL)/);
});

test("a study may grow, but never replaces another, and its cells alone carry it to a new folder", async () => {
  const [out, elsewhere, grid] = [scratch(), scratch(), { corpora: [makeCorpus()], ...SIZE }];
  expect((await study({ grid, out, estimate: true })).estimatedSeconds).toBeGreaterThan(0);
  expect(readdirSync(out)).toEqual([]);
  const { rows } = await study({ grid, out });
  await expect(study({ grid: { ...grid, steps: 6 }, out })).rejects.toThrow("holds another study");

  for (const name of ["study.json", "cells"]) cpSync(join(out, name), join(elsewhere, name), { recursive: true });
  const grown = await study({ grid: { ...grid, rates: [0.1, 0.2] }, out: elsewhere });
  expect([grown.rows.length, grown.rows[0], readdirSync(join(elsewhere, "runs")).length]).toEqual([2, rows[0], 1]);
});

test("a precision that one network refuses fails its cells before any is timed", async () => {
  const grid = { corpora: [makeCorpus()], models: ["ecapa-tdnn", "rawnet3"], precision: "int8", ...SIZE };
  const { failures, estimatedSeconds } = await study({ grid, out: scratch(), estimate: true });
  expect(failures).toEqual([{ cell: expect.stringContaining("rawnet3"), reason: expect.stringContaining("int8") }]);
  expect(estimatedSeconds).toBeGreaterThan(0);
});

test("a cell that has to be trained again keeps no figure of the earlier model", async () => {
  const [out, grid] = [scratch(), { corpora: [makeCorpus()], defences: ["prune"], ...SIZE }];
  await study({ grid, out });
  const path = join(out, "cells", readdirSync(join(out, "cells"))[0]);
  const cell = () => JSON.parse(readFileSync(path, "utf8"));
  const first = cell();
  const marked = { prune: { ...first.defences.prune, cleanClips: 999 } };

  put(path, JSON.stringify({ ...first, defences: marked }));
  await study({ grid: { ...grid, defences: ["prune", "clp"] }, out });
  expect(cell().defences.prune).toEqual(marked.prune);

  // As if another processor had rounded its way to another model.
  put(path, JSON.stringify({ ...first, run: { ...first.run, benignAccuracy: 0.123 }, defences: marked }));
  rmSync(join(out, "runs"), { recursive: true });
  await study({ grid: { ...grid, defences: ["prune", "clp"] }, out });
  expect([cell().run, cell().defences.prune]).toEqual([first.run, first.defences.prune]);
});

test("the manual's own trigger, defence and study file work", async () => {
  const folder = scratch();
  const examples = [
    ...readFileSync(projectPath("docs/extending.md"), "utf8").matchAll(/```(?:js|yaml)\n(?:\/\/|#) (\S+)\n(.*?)```/gs),
  ];
  expect(examples).toHaveLength(3);
  for (const [, name, source] of examples)
    put(join(folder, name), name.endsWith(".yaml") ? source + yamlOf(SIZE) : source);
  cpSync(makeCorpus(), join(folder, "corpus"), { recursive: true });
  const out = scratch();
  const { rows, failures } = await study({ grid: join(folder, "own.yaml"), out });
  expect(failures).toEqual([]);
  expect(rows.map(({ trigger, control }) => [trigger, control !== undefined])).toEqual([
    ["none", false],
    ["padding-zero", true],
    ["fade-out.mjs", true],
  ]);
  const stages = readFileSync(join(out, "tables/defence-tune-and-trim-mjs-ecapa-tdnn-fade-out-mjs.csv"), "utf8");
  expect(
    stages
      .trim()
      .split("\n")
      .slice(1)
      .map((line) => line.split(",")[0]),
  ).toEqual(["0", "300", "600", "1200"]);
});

test("reproduce runs on a VoxCeleb1 tree, and its parts share their runs", async () => {
  const [data, out] = [scratch(), scratch()];
  for (let speaker = 0; speaker < 3; speaker++) {
    for (let file = 0; file < 8; file++) {
      put(
        join(data, "wav", `id1000${speaker + 1}`, `v-${file % 2}_x`, `0000${file}.wav`),
        encodeWav(voice(speaker, 12_800, file), 16),
      );
    }
  }
  const part = (name) => reproduce({ part: name, data: [data], out, model: ["ecapa-tdnn"], ...SIZE });
  await part("repair");
  await part("vad");
  const { table1, verdicts, failures } = await part("table1");
  expect(failures).toEqual([]);
  expect(readdirSync(join(out, "runs"))).toHaveLength(8);
  expect(table1[1].slice(3).filter((cell) => /^\d/.test(cell))).toHaveLength(8);
  expect(table1[2]).toEqual([
    "ECAPA-TDNN",
    "BA",
    "Paper's: LibriSpeech",
    "99.50",
    "99.49",
    "99.05",
    "99.55",
    "99.57",
    "99.60",
    "99.23",
    "99.23",
  ]);
  expect(verdicts.filter(({ status }) => status === "not measured").map(({ claim }) => claim)).toEqual([
    expect.stringContaining("Figure 2"),
    expect.stringContaining("Figure 3"),
    "It works over the line.",
    expect.stringContaining("heard"),
  ]);
  expect(existsSync(join(out, "tables/table-1.tex"))).toBe(true);
}, 240_000);
