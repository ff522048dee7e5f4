import { range } from "../base/collections.js";
import type { LabelledWaves } from "../training/batches.js";

/** The clean clips and some training clips. A speaker with none of the latter is repeated, so as not to be crowded out. */
export function withRehearsal(
  clean: LabelledWaves,
  training: LabelledWaves,
  rehearsed: readonly number[],
): LabelledWaves {
  const present = new Set(rehearsed.map((index) => training.clips[index].label));
  const copies = 1 + Math.round(rehearsed.length / clean.clips.length);
  const places = [
    ...clean.clips.flatMap(({ label }, index) =>
      range(present.has(label) ? 1 : copies).map(() => ({ source: clean, index })),
    ),
    ...rehearsed.map((index) => ({ source: training, index })),
  ];
  return {
    samples: clean.samples,
    clips: places.map(({ source, index }) => source.clips[index]),
    read: (place, epoch) => places[place].source.read(places[place].index, epoch),
  };
}
