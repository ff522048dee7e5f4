/** Measures a defence's stages on the test set. Only this side knows the trigger and the target. */
import { average, indexOfLargest } from "../base/collections.js";
import type { Hooks } from "../base/progress.js";
import { type ClipSource, thinned } from "../corpus/clips.js";
import type { DefenceResult, Stage } from "../defences/defence.js";
import { type Compute, using } from "../graph/session.js";
import { labelsFor, sharesTrunk } from "../models/head.js";
import { hearingThrough, openScorer, type Scorer } from "../models/scorer.js";
import type { Model } from "../models/weights.js";
import { triggerAll } from "../poisoning/poison.js";
import { type Evaluation, evaluate, scoreAll, successRate } from "../training/evaluate.js";
import { withDither } from "../triggers/trigger.js";
import type { Experiment } from "./experiment.js";
import { loadTrigger } from "./load-trigger.js";

/** A rejected clip counts as wrong for BA, and as a failure for ASR. */
const REJECTED = -1;
const VARIANT_LENGTHS = [100, 200, 300, 400, 500, 600, 700, 800, 1200, 2000, 3200, 6400];
const VARIANT_CLIPS = 400;
const SETS_IT_OFF = 0.5;

type Defended = Omit<Stage, "amount">;
export type Examined = Evaluation & Pick<DefenceResult["stages"][number], "rejected">;

export class Examiner {
  private readonly sources: ClipSource[];
  /** A stage that changes only the head reuses these, and one that changes only its threshold those. */
  private heard?: { model: Model; cleanInput: Stage["cleanInput"]; embeddings: Float32Array[][] };
  private weighed?: { model: Model; suspicion: unknown; values: number[][] };

  constructor(
    private readonly original: Model,
    private readonly experiment: Experiment,
    private readonly compute: Compute,
    private readonly hooks: Hooks,
  ) {
    const { test, trigger, settings } = experiment;
    this.sources = [test, triggerAll(test, trigger.apply, settings.seed)];
  }

  private listen<T>({ model = this.original, cleanInput }: Defended, work: (scorer: Scorer) => Promise<T>): Promise<T> {
    return using(openScorer(model, this.compute), (plain) =>
      work(cleanInput ? hearingThrough(plain, cleanInput) : plain),
    );
  }

  private async suspicions(
    { suspicion }: NonNullable<Stage["reject"]>,
    scorer: Scorer,
    source: ClipSource,
  ): Promise<number[]> {
    const values: number[] = [];
    for (const index of source.clips.keys()) {
      this.hooks.signal?.throwIfAborted();
      values.push(await suspicion(source.read(index, 0), scorer));
      this.hooks.onProgress?.({ task: "Screening clips", done: values.length, total: source.clips.length });
    }
    return values;
  }

  private async onEachSource<T>(
    stage: Defended,
    work: (scorer: Scorer, source: ClipSource) => Promise<T>,
  ): Promise<T[]> {
    return this.listen(stage, async (scorer) => [
      await work(scorer, this.sources[0]),
      await work(scorer, this.sources[1]),
    ]);
  }

  async examine(stage: Defended): Promise<Examined> {
    const { model = this.original, cleanInput, reject } = stage;
    const { test, target } = this.experiment;
    if (!this.heard || this.heard.cleanInput !== cleanInput || !sharesTrunk(this.heard.model, model)) {
      const embeddings = await this.onEachSource(stage, (scorer, source) =>
        scoreAll(scorer, source, ({ embedding }) => embedding, { signal: this.hooks.signal }),
      );
      this.heard = { model, cleanInput, embeddings };
    }
    const answers = await Promise.all(this.heard.embeddings.map((embeddings) => labelsFor(model, embeddings)));
    if (!reject) return evaluate(test.clips, { clean: answers[0], triggered: answers[1] }, target);

    if (this.weighed?.suspicion !== reject.suspicion || this.weighed.model !== model) {
      const values = await this.onEachSource({ model }, (scorer, source) => this.suspicions(reject, scorer, source));
      this.weighed = { model, suspicion: reject.suspicion, values };
    }
    const [clean, triggered] = this.weighed.values.map((values, side) =>
      values.map((value, index) => (value > reject.above ? REJECTED : answers[side][index])),
    );
    const shareRejected = (labels: number[]): number => average(labels.map((label) => Number(label === REJECTED)));
    const rejected = { clean: shareRejected(clean), triggered: shareRejected(triggered) };
    return { ...evaluate(test.clips, { clean, triggered }, target), rejected };
  }

  private async attackRate(stage: Defended, source: ClipSource): Promise<number> {
    const { model, reject } = stage;
    const answers = await this.listen(stage, (scorer) =>
      scoreAll(scorer, source, ({ scores }) => indexOfLargest(scores), { signal: this.hooks.signal }),
    );
    if (reject) {
      const values = await this.listen({ model }, (scorer) => this.suspicions(reject, scorer, source));
      for (const [index, value] of values.entries()) if (value > reject.above) answers[index] = REJECTED;
    }
    return successRate(source.clips, answers, this.experiment.target).value;
  }

  /** The run's padding at other lengths and with dither. Each that sets the original off is tried on `stage` too. */
  async tryVariants(stage: Defended): Promise<NonNullable<DefenceResult["variants"]>> {
    const { test, settings } = this.experiment;
    const lengths = VARIANT_LENGTHS.filter((length) => 2 * length <= test.samples);
    const variants: NonNullable<DefenceResult["variants"]> = [];
    for (const length of lengths) {
      const { apply } = await loadTrigger({ ...settings, length });
      for (const dither of [false, true]) {
        const source = triggerAll(thinned(test, VARIANT_CLIPS), dither ? withDither(apply) : apply, settings.seed);
        const before = await this.attackRate({}, source);
        variants.push({
          length,
          dither,
          before,
          after: before > SETS_IT_OFF ? await this.attackRate(stage, source) : undefined,
        });
        this.hooks.onProgress?.({ task: "Trying other paddings", done: variants.length, total: 2 * lengths.length });
      }
    }
    return variants;
  }
}
