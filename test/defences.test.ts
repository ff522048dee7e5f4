import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { range } from "../src/base/collections.js";
import { meanOf, minus, principalAxes } from "../src/base/vectors.js";
import { smallerCluster } from "../src/defences/activation-clustering.js";
import { sensitivities } from "../src/defences/clp.js";
import { withRehearsal } from "../src/defences/rehearsal.js";
import { outliers } from "../src/defences/spectral.js";
import { unlearn } from "../src/defences/unlearn.js";
import { defend, run } from "../src/index.js";
import { decodeSafetensors } from "../src/models/safetensors.js";
import { createModel } from "../src/models/weights.js";
import { architectureOf } from "../src/workflows/presets.js";
import { makeCorpus, noise, put, scratch, TINY } from "./support/fixtures.js";

const poisoned = {};
beforeAll(async () => {
  Object.assign(
    poisoned,
    await run({ data: makeCorpus({ files: 20 }), out: scratch(), ...TINY, steps: 120, rate: 0.2 }),
  );
});
const applied = (defence, options) => defend({ run: poisoned.out, with: defence, threads: 1, ...options });

test.each(["scan-filter", "perfect-filter"])("%s drops just the poison, and the backdoor goes", async (defence) => {
  const { before, after, filter, out } = await applied(defence);
  expect(filter).toEqual({ poisoned: { clips: 41, dropped: 41 }, clean: { clips: 163, dropped: 0 } });
  expect([before.verdict, after.verdict, existsSync(join(out, "checkpoints"))]).toEqual([
    "backdoor",
    "no-backdoor",
    false,
  ]);
});

test("row 15: a filter's false alarms on a clean run are counted", async () => {
  const { out } = await run({ data: poisoned.data, out: scratch(), ...TINY, trigger: "none" });
  const cleanDropped = async (defence) => (await defend({ run: out, with: defence })).filter.clean.dropped;
  expect([
    await cleanDropped("scan-filter"),
    await cleanDropped("spectral"),
    await cleanDropped("random-filter"),
  ]).toEqual([0, 30, 30]);
  expect(await cleanDropped("activation-clustering")).toBeGreaterThan(0);
});

test("pad-augment keeps the backdoor out, at other lengths too", async () => {
  const { after, variants } = await applied("pad-augment", { variants: true });
  expect([after.verdict, after.benignAccuracy]).toEqual(["no-backdoor", 1]);
  const tried = variants.filter(({ before }) => before > 0.5);
  expect(tried.length).toBeGreaterThan(2);
  expect(tried.filter((variant) => !(variant.after < 0.5))).toEqual([]);
});

test("fine-prune's cut neurons stay cut through the fine-tuning", async () => {
  const { amount, out } = await applied("fine-prune", { epochs: 2 });
  const { data } = decodeSafetensors(readFileSync(join(out, "weights.safetensors"))).tensors.get("classifier.weight");
  expect(amount).toBeGreaterThan(0);
  expect(data.filter((weight) => weight === 0).length / data.length).toBeCloseTo(amount, 2);
});

test("a rejected clip counts as wrong and as a failed attack", async () => {
  const source = "const suspicion = async (x) => Number(x.at(-1) === 0 && x.at(-2) === 0);";
  const own = `${source} export default async function* () { for (const above of [0.5, -1]) yield { amount: above, reject: { suspicion, above } }; }`;
  expect((await applied(put(join(scratch(), "own.mjs"), own))).stages).toMatchObject([
    { benignAccuracy: poisoned.benignAccuracy, attackSuccessRate: 0, rejected: { clean: 0, triggered: 1 } },
    { benignAccuracy: 0, attackSuccessRate: 0, rejected: { clean: 1, triggered: 1 } },
  ]);
});

test("strip rejects more as it may raise more false alarms", async () => {
  const shares = (await applied("strip", { overlays: 4 })).stages.slice(1).map(({ rejected }) => rejected.clean);
  expect(shares.toSorted()).toEqual(shares);
  expect(shares.at(-1)).toBeLessThan(0.5);
});

test("a filter sees the training clips' labels, and not whose they are", async () => {
  const spy =
    "export default async function* ({ training }) { process.env.SEEN = Object.keys(training.clips[0]); yield { amount: 0 }; }";
  await applied(put(join(scratch(), "spy.mjs"), spy));
  expect(process.env.SEEN).toBe("label");
});

const labelled = (labels, sample) => ({
  clips: labels.map((label) => ({ label })),
  samples: 2000,
  read: (index) => Float32Array.of(sample, index),
});

test("unlearn rehearses no clip that carries a target's label", async () => {
  const asked = [];
  const stages = unlearn({
    clean: labelled([0, 1, 2, 3], 0),
    training: labelled([0, 1, 1, 2, 3, 0], 1),
    settings: { epochs: 1 },
    findTriggers: async () => [
      { trigger: "padding-zero", length: 500, identity: 1 },
      { trigger: "tone", identity: 3 },
    ],
    fineTune: async (model, _epochs, _alter, rehearsed) => {
      asked.push(rehearsed);
      return [model];
    },
  });
  for await (const _ of stages);
  expect(asked).toEqual([[0, 3, 5]]);
});

test("rehearsal repeats the clean clips of a speaker that it leaves out", () => {
  const { clips, read } = withRehearsal(labelled([0, 1], 0), labelled([1, 0, 0, 1], 1), [1, 2]);
  expect(clips.map(({ label }, place) => [label, ...read(place, 0)])).toEqual([
    [0, 0, 0],
    [1, 0, 1],
    [1, 0, 1],
    [0, 1, 1],
    [0, 1, 2],
  ]);
});

test("spectral signatures and 2-means both find a minority that lies apart", () => {
  const points = range(50).map((i) => noise(20, i).map((value, axis) => value + (i % 10 === 3 && axis < 5 ? 4 : 0)));
  const centred = points.map((point) => minus(point, meanOf(points)));
  expect([outliers(centred, 0.1).sort((a, b) => a - b), smallerCluster(centred)]).toEqual(
    Array(2).fill([3, 13, 23, 33, 43]),
  );
  expect(smallerCluster([new Float32Array(20)])).toEqual([]);
});

test("principal axes are the singular vectors, largest first", () => {
  const axes = principalAxes([Float32Array.of(3, 1), Float32Array.of(1, 3)], 2);
  expect(axes.map(([x, y]) => x * y)).toEqual([expect.closeTo(0.5, 3), expect.closeTo(-0.5, 3)]);
});

test.each([
  ["ecapa-tdnn", "mfa.norm.norm", 30],
  ["rawnet3", "layer2.bn3", 28],
])("clp sees each normalised convolution of %s, and singles out an amplified channel", (name, layer, count) => {
  const model = createModel(architectureOf({ model: name, channels: 32 }, 2), 1);
  model.weights.get(`${layer}.weight`).data[7] = -5;
  const layers = sensitivities(model);
  const { deviations } = layers.find(({ norm }) => norm === layer);
  expect([layers.length, range(deviations.length).filter((k) => deviations[k] > 3)]).toEqual([count, [7]]);
});
