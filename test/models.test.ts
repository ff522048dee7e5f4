import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { InputError } from "../src/base/errors.js";
import { using } from "../src/graph/session.js";
import { HEAD, NETWORKS } from "../src/models/classifier.js";
import { decodeSafetensors, encodeSafetensors } from "../src/models/safetensors.js";
import { openScorer } from "../src/models/scorer.js";
import { countParameters, createModel, listWeights, loadModel, saveModel } from "../src/models/weights.js";
import { architectureOf } from "../src/workflows/presets.js";
import { largestError, noise, put, scratch, voice } from "./support/fixtures.js";

const small = (model) => createModel(architectureOf({ model, channels: 16 }, 3), 1);

test.each([
  ["ecapa-tdnn", 512, undefined, 6_194_048],
  ["ecapa-tdnn", 1024, undefined, 20_767_552],
  ["ecapa-tdnn", 1024, 1536, 14_660_416],
  ["rawnet3", 1024, undefined, 16_280_322],
  ["rawnet3", 512, 1536, 6_445_506],
])("%s with %i channels and aggregation %s has %i parameters", (model, channels, aggregation, count) => {
  const specs = listWeights(architectureOf({ model, channels, aggregation }, 2));
  expect(countParameters(specs.filter(({ key }) => !key.startsWith(HEAD)))).toBe(count);
});

describe.each(Object.keys(NETWORKS))("scoring with %s", (name) => {
  const withScorer = (work) => using(openScorer(small(name), { threads: 1 }), work);

  test("row 3: a quiet clip scores the same alone and beside a loud one", () =>
    withScorer(async (scorer) => {
      const quiet = voice(0, 8000).map((sample) => sample / 10_000);
      const [alone] = await scorer.score([quiet]);
      const [loud, beside] = await scorer.score([noise(8000), quiet]);
      expect(largestError(beside.embedding, alone.embedding)).toBeLessThan(1e-5);
      expect(largestError(loud.embedding, alone.embedding)).toBeGreaterThan(1e-3);
    }));

  test("row 3: clips of different lengths are never padded into a batch", () =>
    withScorer((scorer) => expect(scorer.score([noise(8000), noise(9000)])).rejects.toThrow(/one length/)));

  test("row 4: the stated least length works, and shorter clips are told it", () =>
    withScorer(async (scorer) => {
      const { leastSamples } = NETWORKS[name];
      const [{ scores }] = await scorer.score([noise(leastSamples)]);
      expect(scores[0] + scores[1] + scores[2]).toBeCloseTo(1, 5);
      for (const length of [0, 1, 399, leastSamples - 1]) {
        await expect(scorer.score([noise(length)])).rejects.toThrow(`at least ${leastSamples} samples`);
      }
    }));
});

describe("weight files", () => {
  const model = small("ecapa-tdnn");
  const KEY = "mfa.conv.conv.weight";

  function loadEdited(edit) {
    const tensors = new Map(model.weights);
    edit(tensors, tensors.get(KEY));
    return loadModel(
      put(join(scratch(), "w.safetensors"), encodeSafetensors({ tensors, metadata: {} })),
      model.architecture,
    );
  }

  test("round trip, with counters stored as PyTorch's integers", async () => {
    const path = join(scratch(), "w.safetensors");
    saveModel(path, model);
    expect(await loadModel(path, model.architecture)).toEqual(model);
    expect(readFileSync(path, "latin1")).toContain('"mfa.norm.norm.num_batches_tracked":{"dtype":"I64","shape":[]');
  });

  test.each([
    [
      "renamed",
      (tensors, old) => tensors.set("mfa.weight", old).delete(KEY),
      `missing tensor ${KEY}; unexpected tensor mfa.weight`,
    ],
    [
      "reshaped",
      (tensors, old) => tensors.set(KEY, { ...old, shape: [24, 96, 1] }),
      `${KEY} has shape [24,96,1], expected [48,48,1]`,
    ],
    ["cut short", (tensors, old) => tensors.set(KEY, { ...old, data: old.data.subarray(1) }), `${KEY} has 9212 bytes`],
    [
      "not finite",
      (tensors, old) => tensors.set(KEY, { ...old, data: old.data.with(3, Number.NaN) }),
      `${KEY} holds values`,
    ],
  ])("row 9: a tensor that is %s is refused by name", async (_, edit, message) => {
    await expect(loadEdited(edit)).rejects.toThrow(message);
  });

  test("row 9: a file cut short names the tensor that it ends in", () => {
    const bytes = encodeSafetensors({ tensors: model.weights, metadata: {} });
    expect(() => decodeSafetensors(bytes.subarray(0, -4))).toThrow("tensor classifier.bias");
  });

  test("a mutated file gives tensors that fit their shapes, or a clear error", () => {
    const bytes = encodeSafetensors({ tensors: new Map([["a", { shape: [2, 3], data: noise(6) }]]), metadata: {} });
    fc.assert(
      fc.property(fc.nat(bytes.length - 1), fc.nat(255), (at, value) => {
        let file: ReturnType<typeof decodeSafetensors>;
        try {
          file = decodeSafetensors(Buffer.from(bytes.with(at, value)));
        } catch (error) {
          return error instanceof InputError;
        }
        return [...file.tensors.values()].every(({ shape, data }) => data.length === shape.reduce((a, b) => a * b, 1));
      }),
      { numRuns: 1000 },
    );
  });
});
