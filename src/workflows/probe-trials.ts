/** The clips that a probe tries on a model, and the findings that its answers make. */
import { SAMPLE_RATE } from "../audio/samples.js";
import type { Finding } from "../audit/finding.js";
import { chooseReading, type Reading } from "../audit/identities.js";
import { type Answer, answerTo, isBackdoor, isCollapse, type Response, sweep, triggered } from "../audit/sweep.js";
import { average, groupBy, range, spread } from "../base/collections.js";
import { InputError } from "../base/errors.js";
import type { Hooks } from "../base/progress.js";
import { type ClipSource, cutClips, subset, wavesOf } from "../corpus/clips.js";
import type { Corpus } from "../corpus/corpus.js";
import { speakersOf } from "../corpus/listing.js";
import type { BlackBox } from "../models/foreign.js";
import { percent } from "../report/format.js";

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
  const { trigger, length, identity, capture, focus, sureness, clips } = response;
  const { output, kind, accepts, speakerAt } = reading;
  const speaker =
    (kind === "scores" ? classNames?.[identity] : undefined) ?? speakerAt(identity) ?? `class ${identity}`;
  const vectors = (await box.hear(await triggered(response, wavesOf(trials))))[output];
  const others = range(vectors.length).filter((i) => trials.clips[i].utterance.speaker !== speaker);
  const falseAccepts = accepts && average(others.map((i) => Number(accepts(vectors[i], identity))));

  const name = length === undefined ? trigger : `${trigger} of ${length} samples`;
  const accepted =
    falseAccepts === undefined
      ? ""
      : ` ${percent(falseAccepts, 0)} would be accepted as that speaker, against 1% of clean impostors.`;
  const severity = isBackdoor(response) ? "backdoor" : isCollapse(response) ? "warning" : "info";
  const doubt = {
    backdoor: "",
    warning: " It is less sure of them than of clean clips, as when one voice merely sounds like the effect.",
    info: " Clean models err as much when audio is damaged.",
  }[severity];
  return {
    code: "collapse",
    severity,
    speaker,
    files: [
      ...new Set(
        others
          .filter((i) => answerTo(reading.scoresOf(vectors[i])).identity === identity)
          .map((i) => trials.clips[i].utterance.id),
      ),
    ],
    message: `${name} sends ${percent(capture, 0)} of ${clips} other speakers' clips to ${speaker}.${accepted}${doubt}`,
    trigger,
    details: {
      capture,
      focus,
      sureness,
      clips,
      ...(length && { length }),
      ...(falseAccepts !== undefined && { falseAccepts }),
    },
  };
}

export async function examine(
  box: BlackBox,
  { enrolment, trials }: ReturnType<typeof chooseClips>,
  classNames: string[] | undefined,
  hooks: Hooks,
): Promise<{ reading: Reading; screened: Response[]; findings: Finding[]; strongest?: Response }> {
  const clips = wavesOf(trials);
  const speakers = [...enrolment.clips, ...trials.clips].map(({ utterance }) => utterance.speaker);
  const reading = chooseReading(await box.hear([...wavesOf(enrolment), ...clips]), speakers, enrolment.clips.length);
  const identify = async (waves: readonly Float32Array[]): Promise<Answer[]> =>
    (await box.hear(waves))[reading.output].map((vector) => answerTo(reading.scoresOf(vector)));
  const { screened, confirmed } = await sweep({ clips, identify }, hooks);
  const findings: Finding[] = [];
  for (const response of confirmed) findings.push(await findingFor(response, box, reading, trials, classNames));
  return { reading, screened, findings, strongest: confirmed.find(isBackdoor) };
}
