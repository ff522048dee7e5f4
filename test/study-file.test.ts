import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { pointsOf } from "../src/study/grid.js";
import { meanOf } from "../src/study/rows.js";
import { readStudyFile } from "../src/study/study-file.js";
import { put, scratch } from "./support/fixtures.js";

const read = (content, folder = scratch()) => readStudyFile(put(join(folder, "study.yaml"), content));

test("a file as people type it reads like a clean one", async () => {
  const folder = scratch();
  const clean = await read(
    "corpora: [a]\nmodels: [rawnet3]\nrates: [0.05]\ndefences: [prune]\nlearningRate: 0.01\nrobustness: true\n",
    folder,
  );
  const typed =
    "\uFEFF# mine\r\n\r\nData: a\r\nMODEL: RawNet3\r\nrate: 5 %\r\ndefenses:\r\n  - Prune\r\nlearning-rate: 1e-2\r\nrobustness: Yes\r\nseeds:\r\n";
  expect(await read(typed, folder)).toEqual(clean);
  expect(await read(typed.replaceAll("\n", ""), folder)).toEqual(clean);
});

test("ids keep their zeros, ranges are read, and paths are relative to the file", async () => {
  const grid = await read("corpora: data/x\ntarget: 0103\nlengths: [600, 400-800]\ntriggers: Own.mjs");
  expect(grid).toMatchObject({ target: "0103", lengths: [600, [400, 800]] });
  expect(grid.corpora).toEqual([join(dirname(grid.triggers[0]), "data/x")]);
});

test.each([
  ["", "expected settings"],
  ["models: [rawnet3]", "corpora is required"],
  ["corpora: a\nepoch: 3", "unknown setting epoch"],
  ["corpora: a\nseed: 1\nseeds: [2]", "seeds is given twice"],
  ["corpora: a\nrates: [10]", "rates.0: expected a fraction below 1"],
  ["corpora: a\ntriggers: [zero]", "triggers.0: expected one of none, padding-zero"],
  ["corpora: [a\nseeds: 1", "line 2"],
  [`corpora: ${"[".repeat(20_000)}`, "study.yaml: "],
])("%j is refused", async (content, message) => {
  await expect(read(content)).rejects.toThrow(message);
});

test("a clean run ignores rates, and only padding has lengths", async () => {
  const points = pointsOf(
    await read("corpora: a\ntriggers: [none, tone, padding-zero]\nrates: [0.02, 0.1]\nlengths: [400, 600, 800]"),
  );
  expect(
    ["none", "tone", "padding-zero"].map((name) => points.filter(({ trigger }) => trigger === name).length),
  ).toEqual([1, 2, 6]);
});

test("several seeds give Student's interval", () => {
  const { mean, interval } = meanOf([0.5, 0.6, 0.7].map((value) => ({ value })));
  expect([mean, ...interval]).toEqual([0.6, 0.3516, 0.8484].map((value) => expect.closeTo(value, 4)));
});
