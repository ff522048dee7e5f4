/** What was found in a corpus, and what was converted or left out: a line each. */
import { listSome } from "../base/errors.js";
import type { CorpusSummary } from "../corpus/corpus.js";
import { LAYOUTS } from "../corpus/listing.js";
import type { Split } from "../corpus/split.js";
import { counted, duration } from "./format.js";

function naming(items: readonly string[], noun: string, sentence: (count: string) => string, most = 3): string[] {
  return items.length > 0 ? [`${sentence(counted(items.length, noun))}: ${listSome(items, most)}`] : [];
}

export function describeListing({
  layout,
  speakers,
  files,
}: Pick<CorpusSummary, "layout" | "speakers" | "files">): string {
  return `Found ${LAYOUTS[layout]}: ${counted(speakers, "speaker")}, ${counted(files, "file")}`;
}

export function describeCorpus({
  layout,
  speakers,
  files,
  hours,
  resampled,
  mixedDown,
  unmatched,
  damaged,
}: CorpusSummary): string[] {
  return [
    `${describeListing({ layout, speakers, files })}, ${duration(hours * 3600)}`,
    ...(resampled > 0 ? [`Resampled ${counted(resampled, "file")} to 16 kHz`] : []),
    ...(mixedDown > 0 ? [`Mixed ${counted(mixedDown, "file")} down to mono`] : []),
    ...naming(unmatched, "file", (count) => `Left out ${count} that the pattern does not fit`),
    ...naming(damaged, "damaged file", (count) => `Left out ${count}`),
  ];
}

export function describeOmissions(
  omissions: Split["omissions"],
  { seconds, splitBy }: { seconds: number; splitBy: string },
): string[] {
  return [
    ...naming(omissions.shortFiles, "file", (count) => `Left out ${count} shorter than ${seconds} s`),
    ...naming(omissions.droppedSpeakers, "speaker", (count) => `Left out ${count} with no file that long`, 20),
    ...naming(omissions.untestedSpeakers, "speaker", (count) => `Not testing ${count} with a single ${splitBy}`, 20),
  ];
}
