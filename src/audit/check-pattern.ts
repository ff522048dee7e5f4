/** A tone or pattern mixed into many files at the same distance from their start or end. */

import { rootMeanSquare } from "../audio/samples.js";
import { range } from "../base/collections.js";
import { dot } from "../base/vectors.js";
import { weigh } from "./concentration.js";
import type { Finding } from "./finding.js";
import type { Edges, Inspected } from "./inspect.js";

/** Nearly seven standard deviations for white noise over an edge. */
const LEAST_CORRELATION = 0.15;
const LEAST_SHARING = 5;
/** Hum lines up by chance in a few files, so a tone needs more of them. */
const LEAST_SHARING_A_TONE = 20;
/** Half a period of 50 Hz at 48 kHz. */
const MOST_LAG = 480;
/** Hum correlates with hum as often negatively as positively. A planted pattern has one sign. */
const MOST_OPPOSED = 0.05;

/** Differenced, so that rumble and offset do not drown the rest, and of length 1. */
function direction(edge: Float32Array): Float32Array {
  const steps = new Float32Array(edge.length - 1);
  for (let i = 0; i < steps.length; i++) steps[i] = edge[i + 1] - edge[i];
  const norm = rootMeanSquare(steps) * Math.sqrt(steps.length) || 1;
  for (let i = 0; i < steps.length; i++) steps[i] /= norm;
  return steps;
}

function sumOf(directions: readonly Float32Array[], members: readonly number[]): Float32Array {
  const sum = new Float32Array(directions[0].length);
  for (const member of members) for (let i = 0; i < sum.length; i++) sum[i] += directions[member][i];
  return sum;
}

/** Whether some delay turns it into much the opposite of itself. Differencing does that at the shortest delays. */
function isTonal(pattern: Float32Array): boolean {
  const energy = dot(pattern, pattern);
  return range(MOST_LAG).some((lag) => lag > 2 && dot(pattern.subarray(lag), pattern) < -0.25 * energy);
}

/** Each direction's cosine with the sum of the `members` other than itself. */
function agreement(directions: readonly Float32Array[], members: readonly number[]): number[] {
  const sum = sumOf(directions, members);
  const [energy, isMember] = [dot(sum, sum), new Set(members)];
  return directions.map((one, index) => {
    const [along, own] = [dot(one, sum), isMember.has(index) ? dot(one, one) : 0];
    return (along - own) / Math.sqrt(Math.max(1e-6, energy - 2 * own * along + own));
  });
}

function sharing(directions: readonly Float32Array[]): number[] {
  const all = range(directions.length);
  const first = agreement(directions, all);
  const candidates = all.filter((index) => first[index] >= LEAST_CORRELATION);
  if (candidates.length < LEAST_SHARING) return [];
  // The candidates alone give a cleaner copy of the pattern, and their typical agreement says what sharing it means.
  const second = agreement(directions, candidates);
  const typical = candidates.map((index) => second[index]).sort((a, b) => a - b)[candidates.length >> 1];
  const threshold = Math.max(LEAST_CORRELATION, typical / 3);
  const members = all.filter((index) => second[index] >= threshold);
  const opposed = all.filter((index) => second[index] <= -threshold).length;
  const least = isTonal(sumOf(directions, members)) ? LEAST_SHARING_A_TONE : LEAST_SHARING;
  return members.length >= least && opposed <= MOST_OPPOSED * members.length ? members : [];
}

/** The ids of one speaker's files that share a pattern. Copies of one file count once. */
export function filesSharingPattern(files: readonly { file: Inspected; edges: Edges }[]): string[] {
  const unique = [...new Map(files.map((entry) => [entry.file.hash, entry])).values()];
  if (unique.length < LEAST_SHARING) return [];
  const [atStart, atEnd] = (["start", "end"] as const).map((edge) =>
    sharing(unique.map(({ edges }) => direction(edges[edge]))),
  );
  const hashes = new Set((atStart.length >= atEnd.length ? atStart : atEnd).map((index) => unique[index].file.hash));
  return files
    .filter(({ file }) => hashes.has(file.hash))
    .map(({ file }) => file.id)
    .sort();
}

export function checkPatterns(
  bySpeaker: ReadonlyMap<string, readonly Inspected[]>,
  shared: ReadonlyMap<string, string[]>,
): Finding[] {
  const speakers = [...bySpeaker].map(([speaker, { length }]) => ({
    speaker,
    ids: shared.get(speaker) ?? [],
    files: length,
  }));
  const weights = weigh(speakers.map(({ ids, files }) => ({ marked: ids.length, files })));
  return speakers.flatMap(({ speaker, ids, files }, index): Finding[] => {
    if (ids.length === 0) return [];
    const severity = ({ planted: "backdoor", habit: "warning", scattered: "info" } as const)[weights[index]];
    const message = `${ids.length} of ${files} files of ${speaker} share one waveform at their start or end.`;
    return [{ code: "shared-pattern", severity, speaker, files: ids, message, details: { speakerFiles: files } }];
  });
}
