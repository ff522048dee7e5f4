import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { defend, run } from "../src/index.js";
import { loadTrunk } from "../src/models/pretrained.js";
import { decodeSafetensors, encodeSafetensors } from "../src/models/safetensors.js";
import { createModel } from "../src/models/weights.js";
import { lacksShared, makeCorpus, put, relativeError, scratch, sharedPath, TINY } from "./support/fixtures.js";

const SIZE = { model: "rawnet3", channels: 24, aggregation: 40 };
const { weights } = createModel({ ...SIZE, speakerCount: 9 }, 5);
const saved = (entries) =>
  put(join(scratch(), "w.safetensors"), encodeSafetensors({ tensors: new Map(entries), metadata: {} }));
const tensorsIn = (path) => decodeSafetensors(readFileSync(path)).tensors;

test.skipIf(lacksShared).each([
  ["ecapa-tdnn", 96],
  ["rawnet3", 1536],
])("the original %s's state dictionary gives its widths", async (model, aggregation) => {
  const { size } = await loadTrunk(sharedPath(`reference/models/${model}.weights.safetensors`));
  expect(size).toEqual({ model, channels: 32, aggregation });
});

test("a trainer's prefix, its loss's weights and missing counters do no harm", async () => {
  const wrapped = [...weights]
    .filter(([key]) => !key.endsWith("tracked"))
    .map(([key, values]) => [`__S__.${key}`, values]);
  expect((await loadTrunk(saved([...wrapped, ["__L__.W", weights.get("fc6.bias")]]))).size).toEqual(SIZE);
});

test("row 9: a missing tensor is named", async () => {
  await expect(loadTrunk(saved([...weights].filter(([key]) => key !== "fc6.bias")))).rejects.toThrow(
    "missing tensor fc6.bias",
  );
});

test("half-precision values are widened", () => {
  const entry = (dtype, from) => ({ dtype, shape: [3], data_offsets: [from, from + 6] });
  const header = Buffer.from(JSON.stringify({ half: entry("F16", 0), brain: entry("BF16", 6) }));
  const body = Uint16Array.of(0x3c00, 0xc100, 0x0001, 0x3f80, 0xc020, 0);
  const { tensors } = decodeSafetensors(
    Buffer.concat([Buffer.from(BigUint64Array.of(BigInt(header.length)).buffer), header, Buffer.from(body.buffer)]),
  );
  expect([...tensors.values()].flatMap(({ data }) => [...data])).toEqual([1, -2.5, 2 ** -24, 1, -2.5, 0]);
});

test("a run, and a retraining of it, start from the given weights", async () => {
  const [data, init] = [makeCorpus(), saved(weights)];
  const options = { ...TINY, channels: undefined, data, init, learningRate: 1e-6 };
  await expect(run({ ...options, out: scratch() })).rejects.toThrow("need --model rawnet3");
  const { out, settings } = await run({ ...options, model: "rawnet3", out: scratch() });
  expect(settings).toMatchObject(SIZE);
  rmSync(init);
  for (const folder of [out, (await defend({ run: out, with: "random-filter" })).out]) {
    const trained = tensorsIn(join(folder, "weights.safetensors"));
    expect(relativeError(trained.get("fc6.weight").data, weights.get("fc6.weight").data)).toBeLessThan(1e-3);
  }
});
