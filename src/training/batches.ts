/** Which clips each step sees. It follows from the seed and the step alone, so a resumed run sees the same. */
import { joinFloats, range } from "../base/collections.js";
import { createRandom, shuffled } from "../base/random.js";
import type { Clip, ClipSource } from "../corpus/clips.js";
import type { Batch } from "./step.js";

/** The part of a clip source that training may see: samples and labels, not whose they really are. */
export type LabelledWaves = Omit<ClipSource, "clips"> & { readonly clips: readonly Pick<Clip, "label">[] };

export interface Draw {
  index: number;
  epoch: number;
}

/** Shuffled epochs laid end to end: every batch is full and no clip is dropped, however few there are. */
export function drawsFor(clipCount: number, batchSize: number, seed: number): (step: number) => Draw[] {
  let current = { epoch: -1, order: [] as number[] };
  return (step) =>
    range(batchSize).map((row) => {
      const position = step * batchSize + row;
      const epoch = Math.floor(position / clipCount);
      if (epoch !== current.epoch)
        current = { epoch, order: shuffled(range(clipCount), createRandom(seed, "order", epoch)) };
      return { index: current.order[position % clipCount], epoch };
    });
}

export function readBatch(source: LabelledWaves, draws: readonly Draw[]): Batch {
  const data = joinFloats(draws.map(({ index, epoch }) => source.read(index, epoch)));
  return {
    wave: { shape: [draws.length, source.samples], data },
    labels: draws.map(({ index }) => source.clips[index].label),
  };
}
