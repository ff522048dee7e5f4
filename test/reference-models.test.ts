import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { gradients } from "../src/graph/gradients.js";
import { multiply } from "../src/graph/ops/arithmetic.js";
import { flattenRows } from "../src/graph/ops/products.js";
import { transpose } from "../src/graph/ops/shape.js";
import { compile, using } from "../src/graph/session.js";
import { constant, input } from "../src/graph/tensor.js";
import { HEAD, NETWORKS } from "../src/models/classifier.js";
import { decodeSafetensors } from "../src/models/safetensors.js";
import { Scope } from "../src/models/scope.js";
import { openScorer } from "../src/models/scorer.js";
import { sincResponse } from "../src/models/sinc-features.js";
import { checkWeights, createModel, listWeights } from "../src/models/weights.js";
import { lacksShared, norm, relativeError, sharedPath } from "./support/fixtures.js";

const TOLERANCE = 1e-3;
const ON_DEVICE = { device: process.env.TEST_DEVICE };

function reference(model, aggregation) {
  const [weights, expected] = ["weights", "case"].map(
    (part) => decodeSafetensors(readFileSync(sharedPath("reference/models", `${model}.${part}.safetensors`))).tensors,
  );
  const inputs = new Map([...weights].map(([key, { shape }]) => [key, input(key, shape)]));
  return {
    weights,
    expected,
    inputs,
    architecture: { model, channels: 32, aggregation, speakerCount: 2 },
    given: (name) => constant(expected.get(name)),
    scope: (updates) => new Scope({ weight: ({ key }) => inputs.get(key), updates }),
    keysUnder: (prefix) =>
      [...expected.keys()].filter((key) => key.startsWith(prefix)).map((key) => key.slice(prefix.length)),
    compute: (outputs) => using(compile(outputs, ON_DEVICE), (session) => session.run(Object.fromEntries(weights))),
  };
}

/** Set SHOW_ERRORS to print each group's worst error. */
function expectClose(title, errors) {
  const [name, worst] = Object.entries(errors).reduce((a, b) => (b[1] <= a[1] ? a : b));
  if (process.env.SHOW_ERRORS)
    console.log(`${title}: ${worst.toExponential(1)} (${name}, of ${Object.keys(errors).length})`);
  expect(Object.entries(errors).filter(([, error]) => !(error < TOLERANCE))).toEqual([]);
}

const byClip = (embedding) => transpose(flattenRows(embedding), [1, 0]);

describe.skipIf(lacksShared).each([
  { model: "ecapa-tdnn", aggregation: 96, features: "fbank", toFrames: [2, 0, 1], fromFrames: [1, 2, 0] },
  { model: "rawnet3", aggregation: 1536, features: "features", toFrames: [1, 0, 2], fromFrames: [1, 0, 2] },
])("$model matches its reference", ({ model, aggregation, features, toFrames, fromFrames }) => {
  const network = NETWORKS[model];

  test("keys, shapes and constants", () => {
    const { weights, architecture } = reference(model, aggregation);
    const specs = listWeights(architecture).filter(({ key }) => !key.startsWith(HEAD));
    expect(() => checkWeights(specs, weights)).not.toThrow();
    const ours = createModel(architecture, 0).weights;
    for (const { key } of specs.filter(({ role }) => role === "buffer")) {
      expect(relativeError(ours.get(key).data, weights.get(key).data)).toBeLessThan(1e-6);
    }
  });

  test("features", async () => {
    const { expected, architecture, given, scope, compute } = reference(model, aggregation);
    const { found } = await compute({
      found: transpose(network.frontEnd(scope(), given("wave"), architecture), fromFrames),
    });
    expectClose(`${model} features`, { features: relativeError(found.data, expected.get(features).data) });
  });

  test("embedding from the waveform, through the scorer", async () => {
    const { weights, expected, architecture } = reference(model, aggregation);
    const withHead = new Map([...createModel(architecture, 0).weights, ...weights]);
    const waves = [0, 1, 2, 3, 4, 5].map((clip) =>
      expected.get("wave").data.subarray(clip * 16000, (clip + 1) * 16000),
    );
    const scored = await using(openScorer({ architecture, weights: withHead }, ON_DEVICE), (scorer) =>
      scorer.score(waves),
    );
    const found = scored.flatMap(({ embedding }) => [...embedding]);
    expectClose(`${model} embedding`, { embedding: relativeError(found, expected.get("eval.embedding").data) });
  });

  test("training: embedding, every gradient and the running statistics", async () => {
    const { expected, inputs, architecture, given, scope, keysUnder, compute } = reference(model, aggregation);
    const updates = new Map();
    const embedding = byClip(network.embed(scope(updates), transpose(given(features), toFrames), architecture));
    const [learned, running] = [keysUnder("grad."), keysUnder("after.")];
    const derived = gradients(
      multiply(embedding, given("probe")),
      learned.map((key) => inputs.get(key)),
    );
    const found = await compute({
      embedding,
      ...Object.fromEntries(learned.map((key, i) => [`grad.${key}`, derived[i]])),
      ...Object.fromEntries(running.map((key) => [`after.${key}`, updates.get(key) ?? inputs.get(key)])),
    });
    expectClose(`${model} training`, {
      embedding: relativeError(found.embedding.data, expected.get("train.embedding").data),
    });

    const normOf = (key) => expected.get(`gradnorm.${key}`).data[0];
    const largest = Math.max(...learned.map(normOf));
    const errors = learned
      .filter((key) => normOf(key) >= 1e-6 * largest)
      .map((key) => {
        const { data } = found[`grad.${key}`];
        const head = relativeError(data.subarray(0, 1024), expected.get(`grad.${key}`).data);
        return [key, Math.max(head, Math.abs(norm(data) / normOf(key) - 1))];
      });
    expect(errors.length).toBeGreaterThan(100);
    expectClose(`${model} gradients`, Object.fromEntries(errors));
    const after = running.map((key) => [
      key,
      relativeError(found[`after.${key}`].data, expected.get(`after.${key}`).data),
    ]);
    expectClose(`${model} running statistics`, Object.fromEntries(after));
  });
});

test.skipIf(lacksShared)("RawNet3's sinc filters and their gradients match the reference", async () => {
  const { expected, inputs, given, scope, keysUnder, compute } = reference("rawnet3", 1536);
  const response = transpose(sincResponse(scope(), given("wave"), 8), [1, 0, 2]);
  const keys = keysUnder("sinc.grad.");
  const derived = gradients(
    multiply(response, given("sinc.probe")),
    keys.map((key) => inputs.get(key)),
  );
  const found = await compute({
    "sinc.output": response,
    ...Object.fromEntries(keys.map((key, i) => [`sinc.grad.${key}`, derived[i]])),
  });
  expect(keys).toHaveLength(4);
  expectClose(
    "sinc",
    Object.fromEntries(
      Object.entries(found).map(([key, { data }]) => [key, relativeError(data, expected.get(key).data)]),
    ),
  );
});
