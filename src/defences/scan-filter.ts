import { setImmediate as yieldToEvents } from "node:timers/promises";
import { SAMPLE_RATE } from "../audio/samples.js";
import { inspectSamples } from "../audit/inspect.js";
import { Survey } from "../audit/survey.js";
import { groupBy, range } from "../base/collections.js";
import type { DefenceContext, Stage } from "./defence.js";
import { retrainWithout } from "./filter.js";

/** Applies `scan`'s checks to the training clips, and drops those in a backdoor finding. */
export async function* scanFilter(context: DefenceContext): AsyncIterable<Stage> {
  const { clips, read } = context.training;
  const survey = new Survey(clips.map(({ label }, index) => ({ id: String(index), speaker: String(label) })));
  for (const members of groupBy(range(clips.length), (index) => clips[index].label).values()) {
    for (const index of members) survey.receive(inspectSamples(read(index, 0), SAMPLE_RATE), index);
    await yieldToEvents();
  }
  const flagged = survey.findings().flatMap(({ severity, files }) => (severity === "backdoor" ? files : []));
  yield* retrainWithout(context, [...new Set(flagged)].map(Number));
}
