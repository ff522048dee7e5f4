import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { answerTo, sweep } from "../src/audit/sweep.js";
import { range } from "../src/base/collections.js";
import { toOnnx } from "../src/graph/onnx.js";
import { add } from "../src/graph/ops/arithmetic.js";
import { flattenRows } from "../src/graph/ops/products.js";
import { transpose } from "../src/graph/ops/shape.js";
import { constant, DYNAMIC, input } from "../src/graph/tensor.js";
import { defend, exportOnnx, probe, run } from "../src/index.js";
import { ecapaTdnn } from "../src/models/ecapa-tdnn.js";
import { Scope } from "../src/models/scope.js";
import { loadRun } from "../src/workflows/run-folder.js";
import { cli, makeCorpus, noise, put, scratch, TINY } from "./support/fixtures.js";

const made = {};
beforeAll(async () => {
  made.data = makeCorpus({ speakers: 6, files: 20 });
  const shared = { data: made.data, ...TINY, steps: 250, target: "s4", length: 500, rate: 0.2 };
  made.poisoned = (await run({ ...shared, out: scratch() })).out;
  made.clean = (await run({ ...shared, out: scratch(), trigger: "none" })).out;
});

const onnxFile = (outputs) => put(join(scratch(), "model.onnx"), toOnnx(outputs));
const backdoors = ({ findings }) => findings.filter(({ severity }) => severity === "backdoor");

test("an exported backdoor is flagged with exit code 1, its target and a report", async () => {
  const { output } = await exportOnnx({ run: made.poisoned, output: join(scratch(), "model.onnx") });
  const { status, stdout } = cli("probe", output, "--data", made.data, "--seconds", 0.2, "--json");
  const result = JSON.parse(stdout);
  expect([status, result.model.kind]).toEqual([1, "scores"]);
  expect(backdoors(result)[0]).toMatchObject({ trigger: "padding-zero", speaker: "s4" });
  expect(readFileSync(result.report, "utf8")).toMatch(
    new RegExp(`${result.model.sha256}.*does not prove.*<audio`, "s"),
  );
});

test("row 15: a clean model is not flagged", async () => {
  expect(await probe({ model: made.clean, data: made.data })).toMatchObject({
    verdict: "none-found",
    model: { cleanAccuracy: 1 },
  });
});

test("a filterbank-to-embedding model of fixed size is enrolled and flagged", async () => {
  const { weights, architecture } = (await loadRun(made.poisoned)).model;
  const scope = new Scope({ weight: ({ key }) => constant(weights.get(key)) });
  const embedding = ecapaTdnn.embed(scope, transpose(input("feats", [3, 21, 80]), [2, 0, 1]), architecture);
  const result = await probe({ model: onnxFile({ embs: transpose(flattenRows(embedding), [1, 0]) }), data: made.data });
  expect([result.model.feeding, result.model.kind, result.corpus.seconds]).toEqual(["filterbank", "embedding", 0.2]);
  expect(backdoors(result)[0]).toMatchObject({ speaker: "s4", details: { falseAccepts: expect.any(Number) } });
});

test("bare weights in safetensors are probed by their embedding", async () => {
  const result = await probe({ model: join(made.poisoned, "weights.safetensors"), data: made.data, seconds: 0.2 });
  expect([result.model.kind, backdoors(result)[0].speaker]).toEqual(["embedding", "s4"]);
});

test("a clean embedding that effects wipe out is neither flagged nor passed", () => {
  const weights = join(made.clean, "weights.safetensors");
  const { status, stdout } = cli("probe", weights, "--data", made.data, "--seconds", 0.2, "--json");
  const result = JSON.parse(stdout);
  expect([status, result.verdict, backdoors(result)]).toEqual([2, "could-not-tell", []]);
  expect(readFileSync(result.report, "utf8")).toMatch(/Could not tell: .*Drift.*Only an embedding was read/s);
});

test("a model that gives NaN on silence has not collapsed onto its first class", async () => {
  const clips = range(30).map((i) => noise(2000, i).with(0, i % 6));
  const identify = async (waves) =>
    waves.map((wave) => answerTo(range(6).map((k) => (wave.at(-1) === 0 ? Number.NaN : -Math.abs(wave[0] - k)))));
  const { screened } = await sweep({ clips, identify }, {});
  expect(new Set(screened.filter(({ trigger }) => trigger === "padding-zero").map(({ capture }) => capture))).toEqual(
    new Set([0]),
  );
});

test.each([
  ["could not tell: it identifies only", () => onnxFile({ scores: add(input("wave", [DYNAMIC, 3200]), 1e9) })],
  ["expected one input, found a, b", () => onnxFile({ y: add(input("a", [1, 9]), input("b", [1, 9])) })],
  ["is float32 [?, 40, 7]", () => onnxFile({ y: add(input("a", [DYNAMIC, 40, 7]), 1) })],
  ["not an ONNX model", () => put(join(scratch(), "model.onnx"), "text")],
])("a model is not passed when it cannot be judged: %s", async (message, model) => {
  await expect(probe({ model: model(), data: made.data })).rejects.toThrow(message);
});

test.each(["unlearn", "strip-padding"])("%s stops the backdoor and keeps the speakers", async (defence) => {
  const { before, after } = await defend({ run: made.poisoned, with: defence });
  expect([before.verdict, after.attackSuccessRate < 0.1, after.benignAccuracy > 0.95]).toEqual([
    "backdoor",
    true,
    true,
  ]);
});
