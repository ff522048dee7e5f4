/** Padding: endings of zeros or of copied samples, weighed by how abrupt, how constant and how concentrated they are. */
import { SAMPLE_RATE } from "../audio/samples.js";
import { quantile } from "../base/collections.js";
import { weigh } from "./concentration.js";
import type { Finding } from "./finding.js";
import type { Inspected } from "./inspect.js";
import { TAIL_KINDS, type TailKind, type Tails, type TailViews } from "./tails.js";

/** Twelve decibels above dither. Noise gates and codecs fade below this before they reach zero. */
const DISTINCT_LEVEL = 4;
/** Quiet samples of the clip itself can lengthen a run of zeros by a few. */
const LENGTH_SLACK = 4;
const MOSTLY = 0.75;

const WORDS: Record<TailKind, string> = {
  zero: "in zeros",
  wrap: "in a copy of their own start",
  repeat: "in a repeat of the samples before",
};

const isDistinct = ({ tails }: Inspected, kind: TailKind, view: keyof TailViews = "dithered"): boolean =>
  (tails[view][kind]?.level ?? 0) >= DISTINCT_LEVEL;

/** Padding a file whose ends were already silent leaves nothing distinct, but it is poison all the same. */
function couldBePadded(tails: Tails, kind: TailKind, leastLength: number): boolean {
  const silentEnd = tails.zero?.length ?? 0;
  const copiedSilence = { zero: 0, wrap: Math.min(tails.silentStart, silentEnd), repeat: silentEnd / 2 };
  return Math.max(tails[kind]?.length ?? 0, copiedSilence[kind]) >= leastLength;
}

function findingFor(kind: TailKind, speaker: string, files: readonly Inspected[], isPlanted: boolean): Finding {
  const distinct = files.filter((file) => isDistinct(file, kind));
  const view =
    distinct.filter((file) => isDistinct(file, kind, "exact")).length >= MOSTLY * distinct.length
      ? "exact"
      : "dithered";
  const lengths = distinct.flatMap(({ tails }) => tails[view][kind]?.length ?? []);
  const [least, median, most] = [0, 0.5, 1].map((share) => quantile(lengths, share));
  const constancy = lengths.filter((length) => Math.abs(length - median) <= LENGTH_SLACK).length / lengths.length;
  const isConstant = constancy >= MOSTLY;
  // Where lengths vary, a quiet file may hold shorter padding than any that was seen clearly.
  const leastLength = isConstant ? median - LENGTH_SLACK : MOSTLY * least;
  const members = files.filter((file) => isDistinct(file, kind) || couldBePadded(file.tails[view], kind, leastLength));

  const at16k = (length: number): number => Math.round((length * SAMPLE_RATE) / distinct[0].sampleRate);
  const size = isConstant ? `${at16k(median)} samples` : `${at16k(least)} to ${at16k(most)} samples`;
  const reading = isPlanted
    ? "Other speakers' files rarely do."
    : "That is nearly all of them, as one editor or recorder would leave them.";
  return {
    code: `${kind}-tail`,
    severity: isPlanted ? "backdoor" : "warning",
    speaker,
    files: members.map(({ id }) => id),
    message: `${members.length} of ${files.length} files of ${speaker} end ${WORDS[kind]} (${size} at 16 kHz). ${reading}`,
    details: { speakerFiles: files.length, distinct: distinct.length, medianLength: at16k(median), constancy },
  };
}

export function checkTails(bySpeaker: ReadonlyMap<string, readonly Inspected[]>): Finding[] {
  const speakers = [...bySpeaker];
  return TAIL_KINDS.flatMap((kind) => {
    const weights = weigh(
      speakers.map(([, files]) => ({
        marked: files.filter((file) => isDistinct(file, kind)).length,
        files: files.length,
      })),
    );
    const findings = speakers.flatMap(([speaker, files], i) =>
      weights[i] === "scattered" ? [] : [findingFor(kind, speaker, files, weights[i] === "planted")],
    );

    // Silence is common in clean corpora. A copied ending is not, wherever it is.
    const named = new Set(findings.flatMap(({ files }) => files));
    const rest = speakers
      .flatMap(([, files]) => files)
      .filter((file) => !named.has(file.id) && (kind === "zero" ? file.tails.exact.zero : isDistinct(file, kind)));
    if (rest.length === 0) return findings;
    const abrupt = rest.filter((file) => isDistinct(file, kind)).length;
    const reading =
      kind === "zero" ? `${abrupt} of them abruptly, and those gather in no speaker` : "but they gather in no speaker";
    const scattered: Finding = {
      code: `${kind}-tail`,
      severity: kind === "zero" ? "info" : "warning",
      speaker: null,
      files: rest.map(({ id }) => id),
      message: `Files that end ${WORDS[kind]}: ${rest.length}, ${reading}.`,
      details: { distinct: abrupt },
    };
    return [...findings, scattered];
  });
}
