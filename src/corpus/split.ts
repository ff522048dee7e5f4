/** Divides each speaker's utterances into training, validation and test sets, before any clip is cut. */
import { z } from "zod";
import { groupBy } from "../base/collections.js";
import { InputError } from "../base/errors.js";
import { createRandom, shuffled } from "../base/random.js";
import type { Utterance } from "./corpus.js";

const TEST_SHARE = 0.1;
const VALIDATION_SHARE = 0.05;

export const omissionsSchema = z.object({
  /** Files shorter than a clip. Padding them to length would plant the trigger. */
  shortFiles: z.array(z.string()),
  /** Speakers with no file long enough. They get no label. */
  droppedSpeakers: z.array(z.string()),
  /** Speakers with a single file or recording, which goes to training. */
  untestedSpeakers: z.array(z.string()),
});

export interface Split {
  /** A speaker's label is its index here. */
  speakers: string[];
  train: Utterance[];
  /** Never poisoned: for choosing settings, and as a defender's clean data. */
  validation: Utterance[];
  test: Utterance[];
  omissions: z.infer<typeof omissionsSchema>;
}

export interface SplitOptions {
  seed: number;
  clipSamples: number;
  splitBy: "utterance" | "recording";
}

/** Takes about `share` of the groups and at least one, but never the last. */
function takeShare<T>(groups: T[][], share: number): T[] {
  return groups.splice(0, Math.min(groups.length - 1, Math.max(1, Math.round(share * groups.length)))).flat();
}

const speakerOf = ({ speaker }: Utterance): string => speaker;

const wholeOf = ({ id, whole = id }: Utterance): string => whole;

type Shares = Pick<Split, "train" | "validation" | "test">;

function drawShares(own: readonly Utterance[], speaker: string, { seed, splitBy }: SplitOptions): Shares {
  const units = groupBy(own, splitBy === "recording" ? ({ recording }) => recording : wholeOf);
  const groups = shuffled([...units.values()], createRandom(seed, "split", speaker));
  const test = takeShare(groups, TEST_SHARE);
  // With few recordings a whole one is too much to spare, so validation always takes single utterances.
  const rest = shuffled([...groupBy(groups.flat(), wholeOf).values()], createRandom(seed, "validation", speaker));
  const validation = takeShare(rest, VALIDATION_SHARE);
  return { test, validation, train: rest.flat() };
}

function listedShares(own: readonly Utterance[]): Shares {
  const [train, validation, test] = ["train", "validation", "test"].map((name) =>
    own.filter(({ part }) => part === name),
  );
  return { train, validation, test };
}

export function splitCorpus(utterances: readonly Utterance[], options: SplitOptions): Split {
  const { clipSamples, splitBy } = options;
  const isLongEnough = ({ audio }: Utterance): boolean => audio.samples >= clipSamples;
  const bySpeaker = groupBy(utterances.filter(isLongEnough), speakerOf);
  const isListed = utterances.some(({ part }) => part);
  if (isListed && splitBy === "recording")
    throw new InputError("this corpus brings its own split; leave out --split-by");
  for (const [speaker, own] of bySpeaker)
    if (isListed && !own.some(({ part }) => part === "train")) bySpeaker.delete(speaker);
  // Code-point order, as Python's sorted() gives and whatever the locale.
  const speakers = [...bySpeaker.keys()].sort();
  const shares = speakers.map((speaker) => {
    const own = bySpeaker.get(speaker) ?? [];
    return isListed ? listedShares(own) : drawShares(own, speaker, options);
  });

  return {
    speakers,
    train: shares.flatMap(({ train }) => train),
    validation: shares.flatMap(({ validation }) => validation),
    test: shares.flatMap(({ test }) => test),
    omissions: {
      shortFiles: utterances.filter((utterance) => !isLongEnough(utterance)).map(({ id }) => id),
      droppedSpeakers: [...new Set(utterances.map(speakerOf))].filter((speaker) => !bySpeaker.has(speaker)),
      untestedSpeakers: speakers.filter((_, label) => shares[label].test.length === 0),
    },
  };
}
