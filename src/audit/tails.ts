/** What a recording's ending is made of: zeros, or a copy of its start or of the samples before. */
import { rootMeanSquare } from "../audio/samples.js";

/** One 16-bit step. Levels here are counted in steps. */
const STEP = 1 / 32768;
/** About 6 ms at 16 kHz. Shorter runs and matches happen by chance. */
const LEAST_TAIL = 100;
const ONSET = 64;

export const TAIL_KINDS = ["zero", "wrap", "repeat"] as const;
export type TailKind = (typeof TAIL_KINDS)[number];

export interface Tail {
  length: number;
  /** For zeros, the sound just before them: a cut, not a fade, if it is high. For a copy, how much its samples vary. */
  level: number;
}

/** `silentStart` is the length of the silence that the recording opens with. */
export type Tails = Partial<Record<TailKind, Tail>> & { silentStart: number };

/** Seen exactly, and allowing for dither of one step. The exact view tells quiet audio apart where the other cannot. */
export type TailViews = Record<"exact" | "dithered", Tails>;

function variation(samples: Float32Array): number {
  const mean = samples.reduce((sum, sample) => sum + sample, 0) / samples.length;
  return rootMeanSquare(samples.map((sample) => sample - mean)) / STEP;
}

/**
 * The longest ending that also stands at the start, or just before itself. Comparing outwards from `anchor`,
 * the last sample that is not silent, rejects nearly every length at once, so the search is linear.
 */
function copiedTail(samples: Float32Array, kind: "wrap" | "repeat", anchor: number, slack: number): Tail | undefined {
  const end = samples.length;
  // A signal that matches itself almost everywhere, such as a constant, would otherwise take quadratic time.
  let budget = 16 * end;
  let longest = 0;
  const [first, middle] = [end - LEAST_TAIL, end - LEAST_TAIL / 2];
  const gap = (index: number, shift: number): number => Math.abs(samples[index] - samples[index - shift]);
  for (let length = Math.max(LEAST_TAIL, end - anchor); 2 * length <= end && budget > 0; length++) {
    const shift = kind === "wrap" ? end - length : length;
    // Quiet audio often matches in one sample, and seldom in four.
    if (gap(anchor, shift) + gap(end - 1, shift) + gap(middle, shift) + gap(first, shift) > 4 * slack) continue;
    let before = anchor;
    while (before >= end - length && gap(before, shift) <= slack) before--;
    budget -= anchor - before;
    if (before >= end - length) continue;
    let after = anchor;
    while (after < end && gap(after, shift) <= slack) after++;
    budget -= after - anchor;
    if (after === end) longest = length;
  }
  return longest > 0 ? { length: longest, level: variation(samples.subarray(end - longest)) } : undefined;
}

function tailsWithin(samples: Float32Array, dither: number, mayCopy: Record<"wrap" | "repeat", unknown>): Tails {
  const isSound = (sample: number): boolean => Math.abs(sample) > dither;
  const [first, last] = [samples.findIndex(isSound), samples.findLastIndex(isSound)];
  const zeros = samples.length - 1 - last;
  const onset = samples.subarray(Math.max(0, last + 1 - ONSET), last + 1);
  return {
    zero: zeros >= LEAST_TAIL ? { length: zeros, level: last < 0 ? 0 : rootMeanSquare(onset) / STEP } : undefined,
    // Two dithered copies of one sample differ by up to twice the dither.
    wrap: mayCopy.wrap ? copiedTail(samples, "wrap", last, 2 * dither) : undefined,
    repeat: mayCopy.repeat ? copiedTail(samples, "repeat", last, 2 * dither) : undefined,
    silentStart: first < 0 ? samples.length : first,
  };
}

export function findTails(samples: Float32Array): TailViews {
  const dithered = tailsWithin(samples, 1.01 * STEP, { wrap: true, repeat: true });
  // An exact copy also matches within dither, unless it hides in what dither counts as silence.
  const exact = tailsWithin(samples, 0, {
    wrap: dithered.wrap ?? dithered.zero,
    repeat: dithered.repeat ?? dithered.zero,
  });
  return { exact, dithered };
}
