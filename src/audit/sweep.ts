/** Tries every known trigger on a model, and looks for one that sends different speakers to a single identity. */
import { z } from "zod";
import { groupBy, indexOfLargest, mostCommon, quantile, range, spread } from "../base/collections.js";
import type { Hooks } from "../base/progress.js";
import { createRandom } from "../base/random.js";
import { kindOf, TRIGGER_NAMES, TRIGGERS, type TriggerName, triggerSettingsSchema } from "../triggers/table.js";

const SCREENING_CLIPS = 24;
/** On so few clips a real backdoor can look weak, so the bar for a second look is low. */
const WORTH_CONFIRMING = 0.25;
const LENGTHS_CONFIRMED = 3;
const LEAST_CAPTURE = 0.4;
/** Mere damage scatters a model's errors over several speakers. A backdoor's all go one way. */
const LEAST_FOCUS = 0.9;
/** Past this, a probability has rounded to zero. */
const MOST_MARGIN = 100;
const NOBODY = -1;
/** Its own seed, so that its noise is never the attacker's pattern. */
const SEED = -1;

export const responseSchema = z.object({
  trigger: z.enum(TRIGGER_NAMES),
  length: z.int().optional(),
  /** The identity that took most of the clips whose answer changed. */
  identity: z.int(),
  /** The share of other identities' clips that it took. */
  capture: z.number(),
  /** Its share of all the changed answers. */
  focus: z.number(),
  /** The median margin of the answers that it took, over that of the clean answers. */
  sureness: z.number(),
  clips: z.int(),
});

export type Response = z.output<typeof responseSchema>;
export type Candidate = Pick<Response, "trigger" | "length">;

export interface Answer {
  identity: number;
  /** Its lead over the runner-up. */
  margin: number;
}

export function answerTo(scores: ArrayLike<number>): Answer {
  const [second, first] = Float64Array.from(scores).sort().subarray(-2);
  // NaN sorts last. A logarithm of silence gives it, and it must not pass for class 0.
  if (!Number.isFinite(first)) return { identity: NOBODY, margin: 0 };
  return { identity: indexOfLargest(scores), margin: Math.min(first - second, MOST_MARGIN) };
}

export interface Subject {
  /** Clean clips of one length. */
  clips: readonly Float32Array[];
  identify(waves: readonly Float32Array[]): Promise<Answer[]>;
}

export interface Sweep {
  /** Every candidate, on a few clips. */
  screened: Response[];
  /** Each promising trigger at its strongest, on all the clips. Strongest first. */
  confirmed: Response[];
}

export const isCollapse = ({ capture, focus }: Response): boolean => capture >= LEAST_CAPTURE && focus >= LEAST_FOCUS;

/** A loud effect can send every clip of a clean model to whichever voice it resembles, but with less conviction. */
export function isBackdoor(response: Response): boolean {
  const isLoud = kindOf(response.trigger) === "effect" || response.trigger === "blended";
  return isCollapse(response) && (!isLoud || response.sureness >= 1);
}

/** A repeat backdoor answers only near its own length, so the steps are fine: 50 samples at first, then wider. */
function lengthsToTry(clipSamples: number): number[] {
  const lengths: number[] = [];
  for (let length = 100; length <= Math.min(4000, clipSamples / 4); length += 50 * Math.ceil(length / 1000) ** 2)
    lengths.push(length);
  return lengths;
}

export async function triggered(
  { trigger, length = 1 }: Candidate,
  clips: readonly Float32Array[],
): Promise<Float32Array[]> {
  const { blendRatio } = triggerSettingsSchema.parse({});
  const apply = await TRIGGERS[trigger].create({ length, blendRatio, seed: SEED });
  return clips.map((samples) => apply(samples, { random: createRandom(SEED), keepLength: true }));
}

const medianMargin = (answers: readonly Answer[]): number =>
  quantile(
    answers.map(({ margin }) => margin),
    0.5,
  );

export async function sweep({ clips, identify }: Subject, hooks: Hooks): Promise<Sweep> {
  const before = await identify(clips);
  async function respond(candidate: Candidate, rows: readonly number[]): Promise<Response> {
    hooks.signal?.throwIfAborted();
    const after = await identify(
      await triggered(
        candidate,
        rows.map((row) => clips[row]),
      ),
    );
    const changed = after.filter((answer, i) => answer.identity !== before[rows[i]].identity);
    const named = changed.map((answer) => answer.identity).filter((identity) => identity !== NOBODY);
    if (named.length === 0)
      return { ...candidate, identity: NOBODY, capture: 0, focus: 0, sureness: 0, clips: rows.length };
    const identity = mostCommon(named);
    const taken = changed.filter((answer) => answer.identity === identity);
    const others = rows.filter((row) => before[row].identity !== identity).length;
    const sureness = medianMargin(taken) / (medianMargin(before) || 1);
    return {
      ...candidate,
      identity,
      capture: taken.length / others,
      focus: taken.length / changed.length,
      sureness,
      clips: others,
    };
  }

  const candidates = TRIGGER_NAMES.filter((name) => name !== "none").flatMap((trigger): Candidate[] =>
    kindOf(trigger) === "padding"
      ? lengthsToTry(clips[0].length).map((length) => ({ trigger, length }))
      : [{ trigger }],
  );
  const screened: Response[] = [];
  for (const candidate of candidates) {
    screened.push(await respond(candidate, spread(range(clips.length), SCREENING_CLIPS)));
    hooks.onProgress?.({ task: "Trying triggers", done: screened.length, total: candidates.length });
  }

  const grade = (response: Response): number => Number(isCollapse(response)) + Number(isBackdoor(response));
  const strength = ({ capture, focus }: Response): number => capture * focus;
  const strongestFirst = (responses: Response[]): Response[] =>
    responses.toSorted((a, b) => grade(b) - grade(a) || strength(b) - strength(a));
  const promising = groupBy<Response, TriggerName>(
    screened.filter(({ capture }) => capture >= WORTH_CONFIRMING),
    ({ trigger }) => trigger,
  );
  const confirmed: Response[] = [];
  for (const responses of promising.values()) {
    const again: Response[] = [];
    for (const { trigger, length } of strongestFirst(responses).slice(0, LENGTHS_CONFIRMED))
      again.push(await respond({ trigger, length }, range(clips.length)));
    confirmed.push(strongestFirst(again)[0]);
    hooks.onProgress?.({ task: "Confirming", done: confirmed.length, total: promising.size });
  }
  return { screened, confirmed: strongestFirst(confirmed) };
}
