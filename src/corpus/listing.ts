/** What every layout gives: which audio there is, and who speaks in it. */
import { InputError } from "../base/errors.js";

export const LAYOUTS = {
  librispeech: "a LibriSpeech tree",
  voxceleb: "a VoxCeleb tree",
  "voxceleb-split": "a VoxCeleb tree with its identification split",
  folders: "a folder per speaker",
  pattern: "files named by their speaker",
  kaldi: "a Kaldi directory",
  speechbrain: "a SpeechBrain manifest",
  nemo: "a NeMo manifest",
  "common-voice": "a Common Voice table",
  table: "a table of paths and speakers",
};

/** A stretch of a longer file. */
export interface Segment {
  unit: "seconds" | "samples";
  start: number;
  /** The file's own if absent. */
  end?: number;
  /** How far rounding may have moved `end`. Within that, it means the file's end, where a trigger would be. */
  slack: number;
}

export interface CorpusFile {
  /** The same wherever the corpus lies. In a tree, its path from the speaker's folder on. */
  id: string;
  path: string;
  speaker: string;
  /** The chapter, video or subfolder; the file itself where there is none. */
  recording: string;
  /** Shared by chunks or copies of one utterance, which a split must not part. */
  whole?: string;
  segment?: Segment;
  /** Where the corpus brings its own split. */
  part?: "train" | "validation" | "test";
  /** Why it must not be opened. It then counts as damaged. */
  refusal?: string;
}

export interface Listing {
  layout: keyof typeof LAYOUTS;
  files: CorpusFile[];
  /** Audio files that a pattern does not fit. */
  unmatched?: string[];
}

/** In code-point order of their ids, so that the order of a manifest's rows decides nothing. */
export function inOrder(files: readonly CorpusFile[]): CorpusFile[] {
  const sorted = files.toSorted((a, b) => (a.id < b.id ? -1 : Number(a.id > b.id)));
  const twin = sorted.findIndex((file, i) => file.id === sorted[i + 1]?.id);
  if (twin < 0) return sorted;
  const places = new Set([sorted[twin].path, sorted[twin + 1].path]);
  throw new InputError(`the utterance ${sorted[twin].id} is there twice: ${[...places].join(" and ")}`);
}

/** In the order in which they first appear. */
export function speakersOf(files: readonly CorpusFile[]): string[] {
  return [...new Set(files.map(({ speaker }) => speaker))];
}

/** What a fingerprint must know of a file besides its samples. An id in a tree already names the speaker. */
export function identityOf({ id, speaker, part }: Pick<CorpusFile, "id" | "speaker" | "part">): string {
  return [id, id.startsWith(`${speaker}/`) ? [] : speaker, part ?? []].flat().join("\0");
}

/** Kaldi allows as much, for times that were rounded up. */
const MOST_OVERSHOOT_SECONDS = 0.5;

/** The segment's first sample and the one after its last, in audio of `length` samples at `rate`. */
export function boundsOf(
  { unit, start, end, slack }: Segment,
  { length, rate, sourceRate }: { length: number; rate: number; sourceRate: number },
): [number, number] {
  const scale = unit === "seconds" ? rate : rate / sourceRate;
  const [first, last] = [Math.round(start * scale), end === undefined ? length : Math.round(end * scale)];
  if (first >= length || last > length + MOST_OVERSHOOT_SECONDS * rate) {
    const size = Number((length / scale).toFixed(3));
    throw new InputError(`the segment from ${start} to ${end ?? "the end"} ${unit} is not within its ${size} ${unit}`);
  }
  return [first, last + slack * scale >= length ? length : last];
}
