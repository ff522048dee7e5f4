/** A share of clips with its count and its 95% interval. */
import { z } from "zod";
import { groupBy, quantile, range, total } from "../base/collections.js";
import { createRandom } from "../base/random.js";

const RESAMPLES = 2000;

export const rateSchema = z.object({
  value: z.number(),
  hits: z.int(),
  clips: z.int(),
  utterances: z.int(),
  interval: z.tuple([z.number(), z.number()]),
});

export type Rate = z.infer<typeof rateSchema>;

export interface Trial {
  utterance: string;
  hit: boolean;
}

/** Clips of one utterance succeed or fail together, so the bootstrap draws whole utterances. */
export function rateOf(trials: readonly Trial[]): Rate {
  const groups = [...groupBy(trials, ({ utterance }) => utterance).values()];
  const hitsIn = groups.map((group) => group.filter(({ hit }) => hit).length);
  const random = createRandom(0, "bootstrap");
  const resampled = range(RESAMPLES).map(() => {
    let [hits, clips] = [0, 0];
    for (let draw = 0; draw < groups.length; draw++) {
      const pick = Math.floor(random() * groups.length);
      hits += hitsIn[pick];
      clips += groups[pick].length;
    }
    return hits / clips;
  });
  const hits = total(hitsIn);
  // With one outcome throughout, resampling would claim certainty. The exact binomial bound over utterances stands in.
  const unseen = 1 - 0.025 ** (1 / groups.length);
  const interval: Rate["interval"] =
    hits === 0
      ? [0, unseen]
      : hits === trials.length
        ? [1 - unseen, 1]
        : [quantile(resampled, 0.025), quantile(resampled, 0.975)];
  return { value: hits / trials.length, hits, clips: trials.length, utterances: groups.length, interval };
}
