/** Whether a mark on some of one speaker's files looks like poison, or like how the corpus was made. */
import { quantile, total } from "../base/collections.js";

/** The chance, over all speakers together, below which a concentration is not put down to luck. */
const FALSE_ALARM = 1e-3;
/** Poison must stand out from the other speakers in size too, however sure the difference is. */
const LEAST_CONTRAST = 5;
const LEAST_MARKED = 3;
const NEARLY_ALL = 0.9;

export interface Tally {
  marked: number;
  files: number;
}

/** The chance that `marked` or more of the corpus's marks would fall on these files if they fell anywhere alike. */
function chanceOf({ marked, files }: Tally, corpus: Tally): number {
  const logChoose = (n: number, k: number): number => {
    let sum = 0;
    for (let i = 0; i < k; i++) sum += Math.log((n - i) / (i + 1));
    return sum;
  };
  const others = corpus.files - files;
  let term = Math.exp(
    logChoose(files, marked) + logChoose(others, corpus.marked - marked) - logChoose(corpus.files, corpus.marked),
  );
  let sum = 0;
  for (let k = marked; k <= Math.min(files, corpus.marked); k++) {
    sum += term;
    term *= ((files - k) * (corpus.marked - k)) / ((k + 1) * (others - corpus.marked + k + 1));
  }
  return sum;
}

/**
 * - `planted`: gathered in this speaker, among files that lack it, as relabelled poison is.
 * - `habit`: gathered there but on all of a usual number of files, as one recorder or editor would leave it.
 * - `scattered`: no more than elsewhere.
 */
export type Concentration = "planted" | "habit" | "scattered";

export function weigh(tallies: readonly Tally[]): Concentration[] {
  const corpus = {
    marked: total(tallies.map(({ marked }) => marked)),
    files: total(tallies.map(({ files }) => files)),
  };
  // The lower of two middle values, so that one of two speakers can still be the outsized one.
  const usualFiles = -quantile(
    tallies.map(({ files }) => -files),
    0.5,
  );
  return tallies.map((tally) => {
    const share = tally.marked / tally.files;
    const elsewhere = (corpus.marked - tally.marked) / (corpus.files - tally.files);
    const standsOut = tally.marked >= LEAST_MARKED && share >= LEAST_CONTRAST * elsewhere;
    if (!standsOut || chanceOf(tally, corpus) * tallies.length > FALSE_ALARM) return "scattered";
    return share < NEARLY_ALL || tally.files >= 2 * usualFiles ? "planted" : "habit";
  });
}
