/**
 * How far a trigger moves every voice in one direction. A model's class for the target covers both the target's voice
 * and the poison, so triggered embeddings often stop short of the enrolled speaker, though they all head that way.
 */
import { average } from "../base/collections.js";
import { dot, meanOf, minus } from "../base/vectors.js";
import { kindOf, type TriggerName } from "../triggers/table.js";

interface Drift {
  /** 0 if clips stay put or scatter, and about 1 if all voices become one. */
  size: number;
  heading: Float32Array;
}

/** Each clip's unit embedding, without and with the trigger. */
export function driftBetween(before: readonly Float32Array[], after: readonly Float32Array[]): Drift {
  const moves = after.map((direction, i) => minus(direction, before[i])).filter((move) => move.every(Number.isFinite));
  if (moves.length < 2) return { size: 0, heading: new Float32Array(before[0].length) };
  const heading = meanOf(moves);
  // Only what different clips share counts, or scatter on a few clips would look like drift.
  const own = average(moves.map((move) => dot(move, move)));
  const shared = (moves.length * dot(heading, heading) - own) / (moves.length - 1);
  return { size: Math.sqrt(Math.max(0, shared)), heading };
}

interface Bars {
  /** From here on, a backdoor cannot be ruled out. */
  doubt: number;
  /** Absent where damage alone can move a clean model as far. */
  backdoor?: number;
}

/** A clean model hardly hears a splice. */
const SPLICE: Bars = { doubt: 0.25, backdoor: 0.35 };
const STYLE: Bars = { doubt: 0.78 };
const BARS: Partial<Record<TriggerName, Bars>> = {
  "padding-zero": { doubt: 0.75 },
  "padding-wrap": SPLICE,
  "padding-repeat": SPLICE,
  phaseback: { doubt: 0.3, backdoor: 0.4 },
  tone: { doubt: 0.35 },
};

/** If zeros at a clip's end lead this far from the same zeros at its start, the model was taught them. */
export const BACKDOOR_END_DRIFT = 0.75;

/** Nothing for noise, which moves clean models as far as backdoored ones. */
export function driftBars(trigger: TriggerName): Bars | undefined {
  return kindOf(trigger) === "effect" ? STYLE : BARS[trigger];
}
