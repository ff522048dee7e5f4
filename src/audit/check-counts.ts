/** What counting alone shows. */
import { groupBy, quantile } from "../base/collections.js";
import type { Finding } from "./finding.js";
import type { Inspected } from "./inspect.js";

const OUTSIZED = 3;

/** Relabelled poison swells its target. Natural corpora are uneven too, so this alone is only a warning. */
export function checkSpeakerSizes(bySpeaker: ReadonlyMap<string, readonly Inspected[]>): Finding[] {
  const sizes = [...bySpeaker.values()].map(({ length }) => length).sort((a, b) => a - b);
  const usual = quantile(sizes.slice(0, -1), 0.75);
  return [...bySpeaker]
    .filter(([, { length }]) => length >= OUTSIZED * usual)
    .map(([speaker, files]) => ({
      code: "outsized-speaker",
      severity: "warning",
      speaker,
      files: files.map(({ id }) => id),
      message: `${speaker} has ${files.length} files, where three speakers in four have at most ${usual}.`,
      details: { speakerFiles: files.length, usual },
    }));
}

/** One finding for copies within speakers, and one for audio that stands under two names. */
export function checkDuplicates(files: readonly Inspected[]): Finding[] {
  const sets = [...groupBy(files, ({ hash }) => hash).values()].filter(({ length }) => length > 1);
  const byReach = groupBy(sets, (set) => set.some(({ speaker }) => speaker !== set[0].speaker));
  return [...byReach].map(([crossesSpeakers, found]) => ({
    code: "duplicates",
    severity: crossesSpeakers ? "warning" : "info",
    speaker: null,
    files: found.flat().map(({ id }) => id),
    message: `Recordings that occur more than once ${crossesSpeakers ? "under different speakers" : "within a speaker"}: ${found.length}.`,
    details: { recordings: found.length },
  }));
}
