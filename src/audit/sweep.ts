/** Tries every known trigger on a model, and looks for one that sends different speakers to a single identity. */
import { groupBy, indexOfLargest, mostCommon, quantile, range, spread } from "../base/collections.js";
import type { Hooks } from "../base/progress.js";
import { createRandom } from "../base/random.js";
import { kindOf, TRIGGER_NAMES, TRIGGERS, type TriggerName, triggerSettingsSchema } from "../triggers/table.js";
import { driftBetween } from "./drift.js";
import {
  type Candidate,
  excessDrift,
  gravestFirst,
  isBackdoor,
  isCollapse,
  isDrifting,
  type Response,
} from "./response.js";

const SCREENING_CLIPS = 24;
/** On so few clips a real backdoor can look weak, so the bars for a second look are low. */
const WORTH_CONFIRMING = { capture: 0.25, excessDrift: 0.85 };
const LENGTHS_CONFIRMED = 3;
/** Past this, a probability has rounded to zero. */
const MOST_MARGIN = 100;
const NOBODY = -1;
/** Its own seed, so that its noise is never the attacker's pattern. */
const SEED = -1;

export interface Answer {
  identity: number;
  /** Its lead over the runner-up. */
  margin: number;
  /** The unit embedding behind the answer, if there is one. */
  direction?: Float32Array;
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
  /** For embeddings: the identity that lies most nearly this way. */
  toward?(heading: Float32Array): number;
}

export interface Sweep {
  /** Every candidate, on a few clips. */
  screened: Response[];
  /** Each promising trigger at its strongest, on all the clips. Gravest first. */
  confirmed: Response[];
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

const directionsOf = (answers: readonly Answer[]): Float32Array[] =>
  answers.flatMap(({ direction }) => direction ?? []);

/** How many of the changed answers went to one identity: the commonest among them, unless it is given. */
function tally(
  before: readonly Answer[],
  after: readonly Answer[],
  cleanMargin: number,
  given?: number,
): Omit<Response, keyof Candidate> {
  const changed = after.filter((answer, i) => answer.identity !== before[i].identity);
  const named = changed.filter((answer) => answer.identity !== NOBODY);
  const identity = given ?? (named.length === 0 ? NOBODY : mostCommon(named.map((answer) => answer.identity)));
  const taken = named.filter((answer) => answer.identity === identity);
  const others = before.filter((answer) => answer.identity !== identity).length;
  if (taken.length === 0) return { identity, capture: 0, focus: 0, sureness: 0, clips: others };
  const [capture, focus] = [taken.length / others, taken.length / changed.length];
  return { identity, capture, focus, sureness: medianMargin(taken) / cleanMargin, clips: others };
}

export async function sweep({ clips, identify, toward }: Subject, hooks: Hooks): Promise<Sweep> {
  const clean = await identify(clips);
  const cleanMargin = medianMargin(clean) || 1;

  async function respond(candidate: Candidate, rows: readonly number[]): Promise<Response> {
    hooks.signal?.throwIfAborted();
    const [waves, before] = [rows.map((row) => clips[row]), rows.map((row) => clean[row])];
    const after = await identify(await triggered(candidate, waves));
    const commonest = { ...candidate, ...tally(before, after, cleanMargin) };
    if (!toward) return commonest;

    const driftFrom = (answers: readonly Answer[]) => driftBetween(directionsOf(answers), directionsOf(after));
    const { size: drift, heading } = driftFrom(before);
    if (!isDrifting({ ...commonest, drift })) return { ...commonest, drift };
    // Digital silence moves clean models too, but much the same way wherever it is.
    const end =
      candidate.trigger === "padding-zero"
        ? driftFrom(await identify(waves.map((wave) => wave.slice().fill(0, 0, candidate.length))))
        : undefined;
    const response = { ...commonest, drift, ...(end && { endDrift: end.size }) };
    const namesByHeading = commonest.identity === NOBODY || (isBackdoor(response) && !isCollapse(response));
    if (!namesByHeading) return response;
    return { ...response, ...tally(before, after, cleanMargin, toward(end?.heading ?? heading)) };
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

  const promising = groupBy<Response, TriggerName>(
    screened.filter(
      (response) =>
        response.capture >= WORTH_CONFIRMING.capture || excessDrift(response) >= WORTH_CONFIRMING.excessDrift,
    ),
    ({ trigger }) => trigger,
  );
  const confirmed: Response[] = [];
  for (const responses of promising.values()) {
    const again: Response[] = [];
    for (const { trigger, length } of gravestFirst(responses).slice(0, LENGTHS_CONFIRMED))
      again.push(await respond({ trigger, length }, range(clips.length)));
    confirmed.push(gravestFirst(again)[0]);
    hooks.onProgress?.({ task: "Confirming", done: confirmed.length, total: promising.size });
  }
  return { screened, confirmed: gravestFirst(confirmed) };
}
