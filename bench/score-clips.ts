/** Prints how fast a model scores clips, the way that evaluation or `probe` feeds it. */
import { quantile, range } from "../dist/base/collections.js";
import { createRandom } from "../dist/base/random.js";
import { using } from "../dist/graph/session.js";
import { type ModelName, SAMPLE_RATE } from "../dist/index.js";
import { openBlackBox } from "../dist/models/foreign.js";
import { inferenceOnnx, openScorer } from "../dist/models/scorer.js";
import { createModel } from "../dist/models/weights.js";
import { scoreAll } from "../dist/training/evaluate.js";
import { architectureOf } from "../dist/workflows/presets.js";

const SPEAKERS = 40;
const WARM_UP = 2;

const [route, json] = process.argv.slice(2);
const size: { model: ModelName } & Record<"channels" | "batch" | "seconds" | "steps" | "threads", number> =
  JSON.parse(json);
const model = createModel(architectureOf(size, SPEAKERS), 0);
const random = createRandom(0, "bench");
const samples = size.seconds * SAMPLE_RATE;
const waves = range(size.batch).map(() => new Float32Array(samples).map(() => random() - 0.5));

async function medianSeconds(work: () => Promise<unknown>): Promise<number> {
  const seconds: number[] = [];
  for (const _ of range(WARM_UP + size.steps)) {
    const began = performance.now();
    await work();
    seconds.push((performance.now() - began) / 1000);
  }
  return quantile(seconds.slice(WARM_UP), 0.5);
}

const source = { clips: waves, samples, read: (index: number) => waves[index] };
const seconds =
  route === "probe"
    ? await using(openBlackBox(inferenceOnnx(model), size), (box) => medianSeconds(() => box.hear(waves)))
    : await using(openScorer(model, size), (scorer) => medianSeconds(() => scoreAll(scorer, source, Boolean)));
console.log(JSON.stringify({ clipsPerSecond: size.batch / seconds }));
