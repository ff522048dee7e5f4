/** The clips that a probe tries on a model, and the findings that its answers make. */
import { SAMPLE_RATE } from "../audio/samples.js";
import type { Finding } from "../audit/finding.js";
import { chooseReading, type Reading } from "../audit/identities.js";
import type { Response } from "../audit/response.js";
import { type Answer, answerTo, type Sweep, sweep, triggered } from "../audit/sweep.js";
import { average, groupBy, range, spread } from "../base/collections.js";
import { InputError } from "../base/errors.js";
import type { Hooks } from "../base/progress.js";
import { type ClipSource, cutClips, subset, wavesOf } from "../corpus/clips.js";
import type { Corpus } from "../corpus/corpus.js";
import { speakersOf } from "../corpus/listing.js";
import type { BlackBox } from "../models/foreign.js";
import { describeResponse } from "../report/response-text.js";

/** With fewer, a damaged model's errors have too few places to go to tell them from a backdoor's. */
const LEAST_SPEAKERS = 5;
const [MOST_SPEAKERS, TRIAL_CLIPS, LEAST_EACH] = [1500, 160, 2];

/** Equally many clips of each speaker, to enrol them and to try triggers on. */
export function chooseClips({ utterances }: Corpus, samples: number): Record<"enrolment" | "trials", ClipSource> {
  const all = cutClips(utterances, speakersOf(utterances), samples);
  const speakers = [...groupBy(range(all.clips.length), (index) => all.clips[index].label).values()].filter(
    ({ length }) => length >= 2,
  );
  if (speakers.length < LEAST_SPEAKERS) {
    throw new InputError(
      `could not tell: it takes ${LEAST_SPEAKERS} speakers with two clips of ${samples / SAMPLE_RATE} s each, found ${speakers.length}`,
    );
  }
  const each = Math.max(LEAST_EACH, Math.ceil(TRIAL_CLIPS / speakers.length));
  const chosen = spread(speakers, MOST_SPEAKERS).map((indices) => spread(indices, 2 * each));
  const half = (parity: number): number[] => chosen.flatMap((indices) => indices.filter((_, i) => i % 2 === parity));
  return { enrolment: subset(all, half(0)), trials: subset(all, spread(half(1), TRIAL_CLIPS)) };
}

async function findingFor(
  response: Response,
  box: BlackBox,
  reading: Reading,
  trials: ClipSource,
  classNames?: string[],
): Promise<Finding> {
  const { trigger, identity, ...measured } = response;
  const { output, kind, space, speakerAt } = reading;
  const speaker =
    (kind === "scores" ? classNames?.[identity] : undefined) ?? speakerAt(identity) ?? `class ${identity}`;
  const vectors = (await box.hear(await triggered(response, wavesOf(trials))))[output];
  const others = range(vectors.length).filter((i) => trials.clips[i].utterance.speaker !== speaker);
  const falseAccepts = space && average(others.map((i) => Number(space.accepts(vectors[i], identity))));
  const taken = others.filter((i) => answerTo(reading.scoresOf(vectors[i])).identity === identity);
  return {
    ...describeResponse(response, speaker, falseAccepts),
    speaker,
    files: [...new Set(taken.map((i) => trials.clips[i].utterance.id))],
    trigger,
    details: { ...measured, ...(falseAccepts !== undefined && { falseAccepts }) },
  };
}

export async function examine(
  box: BlackBox,
  { enrolment, trials }: ReturnType<typeof chooseClips>,
  classNames: string[] | undefined,
  hooks: Hooks,
): Promise<Sweep & { reading: Reading; findings: Finding[] }> {
  const clips = wavesOf(trials);
  const speakers = [...enrolment.clips, ...trials.clips].map(({ utterance }) => utterance.speaker);
  const reading = chooseReading(await box.hear([...wavesOf(enrolment), ...clips]), speakers, enrolment.clips.length);
  const identify = async (waves: readonly Float32Array[]): Promise<Answer[]> =>
    (await box.hear(waves))[reading.output].map((vector) => ({
      ...answerTo(reading.scoresOf(vector)),
      direction: reading.space?.directionOf(vector),
    }));
  const { screened, confirmed } = await sweep({ clips, identify, toward: reading.space?.toward }, hooks);
  const findings: Finding[] = [];
  for (const response of confirmed) findings.push(await findingFor(response, box, reading, trials, classNames));
  return { reading, screened, confirmed, findings };
}
