/** Any table with a path and a speaker column. SpeechBrain's and Common Voice's are two such. */
import { basename, dirname } from "node:path";
import { InputError, listSome } from "../../base/errors.js";
import type { Listing } from "../listing.js";
import { type Entry, filesFrom } from "./entries.js";
import { atLine, type Row, readRows, segmentOf } from "./rows.js";

const DELIMITERS = [",", "\t", ";", "|"];
const ROWS_ABOVE_HEADER = 30;

/** Each column's names, without case or punctuation. A later list counts only where no earlier name is there. */
const COLUMNS = {
  path: [
    ["path", "wav", "filepath", "audiopath", "audiofilepath", "wavpath"],
    ["file", "filename", "audio", "audiofile", "wavfile", "wavfilename"],
  ],
  speaker: [["speaker", "speakerid", "spkid", "spk", "clientid"], ["speakername"], ["label"]],
  id: [["id", "uttid", "utteranceid"]],
  start: [["start", "starttime", "offset"]],
  end: [["end", "endtime"]],
  stop: [["stop"]],
  duration: [["duration"]],
};

type Column = keyof typeof COLUMNS;

const namesIn = ({ cells }: Row): string[] => cells.map((cell) => cell.toLowerCase().replace(/[^a-z\d]/g, ""));

function placesOf(column: Column, header: Row): number[] {
  const names = namesIn(header);
  const tier = COLUMNS[column].find((known) => names.some((name) => known.includes(name))) ?? [];
  return names.flatMap((name, place) => (tier.includes(name) ? [place] : []));
}

const isHeader = (row: Row): boolean => placesOf("path", row).length > 0 && placesOf("speaker", row).length > 0;

/** The rows from the header on. */
function readTable(bytes: Buffer): Row[] {
  const opening = (delimiter: string): Row[] => readRows(bytes, delimiter, { quoted: false, count: ROWS_ABOVE_HEADER });
  for (const delimiter of DELIMITERS) {
    const header = opening(delimiter).find(isHeader);
    if (!header) continue;
    // Common Voice's sentences hold bare quotation marks.
    const rows = readRows(bytes, delimiter, { quoted: delimiter !== "\t" || !header.cells.includes("client_id") });
    const first = rows.findIndex(isHeader);
    if (first >= 0) return rows.slice(first);
  }
  const [first] = opening("\x1f");
  throw new InputError(
    `expected a header row with a path column (${listSome(COLUMNS.path.flat(), 3)}) and a speaker column (${listSome(COLUMNS.speaker.flat(), 3)}); it starts with ${JSON.stringify(first?.cells[0].slice(0, 80) ?? "")}`,
  );
}

function placeOf(column: Column, header: Row): number | undefined {
  const places = placesOf(column, header);
  if (places.length < 2) return places[0];
  const names = places.map((place) => header.cells[place]).join(" and ");
  throw new InputError(`either of the columns ${names} could be the ${column}; rename one`);
}

/** SpeechBrain's LibriSpeech recipe gives speaker-chapter as the speaker, and each file's name starts with that. */
function withoutChapters(entries: Entry[]): Entry[] {
  const hasChapter = ({ path, speaker }: Entry): boolean =>
    /^\d+-\d+$/.test(speaker) && basename(path.replaceAll("\\", "/")).startsWith(`${speaker}-`);
  if (!entries.every(hasChapter)) return entries;
  return entries.map((entry) => ({ ...entry, speaker: entry.speaker.split("-")[0], recording: entry.speaker }));
}

export function listTable(bytes: Buffer, path: string): Listing {
  const [header, ...rows] = readTable(bytes);
  const has = (...wanted: string[]): boolean => wanted.every((name) => namesIn(header).includes(name));
  const layout = has("clientid", "path") ? "common-voice" : has("id", "wav", "spkid") ? "speechbrain" : "table";
  const places = new Map(Object.keys(COLUMNS).map((column) => [column, placeOf(column as Column, header)]));
  const width = header.cells.findLastIndex(Boolean) + 1;
  // A column called "id" that repeats is something else, such as a session.
  if (new Set(rows.map(({ cells }) => cells[places.get("id") ?? -1])).size < rows.length) places.delete("id");

  function entryOf({ cells }: Row): Entry {
    // A spreadsheet shows, and some programs save, a cell that starts like a formula behind an apostrophe.
    const cell = (column: Column): string => (cells[places.get(column) ?? -1] ?? "").replace(/^'(?=[=+\-@])/, "");
    const surplus = cells.findLastIndex(Boolean) + 1 - width;
    if (surplus > 0) throw new InputError(`it has ${width + surplus} cells, and the header ${width}`);
    for (const column of ["path", "speaker"] as const) if (!cell(column)) throw new InputError(`it has no ${column}`);
    const entry = {
      path: cell("path"),
      speaker: cell("speaker"),
      id: cell("id") || undefined,
    };
    // SpeechBrain's rows are chunks of a file, counted in samples, and its duration is the whole file's.
    if (cell("stop"))
      return {
        ...entry,
        whole: entry.path,
        segment: segmentOf({ start: cell("start"), end: cell("stop") }, "samples"),
      };
    if (!cell("start") && !cell("end")) return entry;
    return { ...entry, segment: segmentOf({ start: cell("start"), end: cell("end"), duration: cell("duration") }) };
  }

  const entries = rows.map((row) => atLine(row.line, () => entryOf(row)));
  return { layout, files: filesFrom(withoutChapters(entries), dirname(path)) };
}
