/** A Kaldi data directory: `wav.scp`, `utt2spk` or `spk2utt`, and perhaps `segments`. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../../base/errors.js";
import { readInput } from "../../base/files.js";
import type { Listing } from "../listing.js";
import { type Entry, filesFrom } from "./entries.js";
import { readLines, segmentOf } from "./rows.js";

export const KALDI_FILES = ["wav.scp", "utt2spk", "spk2utt", "segments"];

/** Each line is a key and the rest, which `pairsIn` turns into entries of a map. */
function readMap<Value>(
  folder: string,
  name: string,
  pairsIn: (key: string, rest: string) => [string, Value][],
): Map<string, Value> {
  const map = new Map<string, Value>();
  for (const { line, text } of readLines(readInput(join(folder, name)))) {
    try {
      const [key] = text.split(/\s/, 1);
      const rest = text.slice(key.length).trim();
      if (!rest) throw new InputError(`nothing follows ${key}`);
      for (const [id, value] of pairsIn(key, rest)) {
        if (map.has(id)) throw new InputError(`${id} is listed twice`);
        map.set(id, value);
      }
    } catch (error) {
      throw error instanceof InputError ? new InputError(`${name}, line ${line}: ${error.message}`) : error;
    }
  }
  return map;
}

function readSpeakers(folder: string): Map<string, string> {
  if (!existsSync(join(folder, "utt2spk")) && existsSync(join(folder, "spk2utt")))
    return readMap(folder, "spk2utt", (speaker, ids) => ids.split(/\s+/).map((id) => [id, speaker]));
  return readMap(folder, "utt2spk", (id, speaker) => [[id, speaker]]);
}

function readSegments(folder: string): Map<string, Required<Pick<Entry, "recording" | "segment">>> {
  return readMap(folder, "segments", (id, rest) => {
    const [recording, start, end, ...channel] = rest.split(/\s+/);
    if (!end || channel.length > 0) throw new InputError("expected an utterance, a recording, a start and an end");
    return [[id, { recording, segment: segmentOf({ start, end }) }]];
  });
}

export function listKaldi(folder: string): Listing {
  const paths = readMap(folder, "wav.scp", (recording, path) => [[recording, path]]);
  const speakers = readSpeakers(folder);
  const utterances: Map<string, Pick<Entry, "segment"> & { recording: string }> = existsSync(join(folder, "segments"))
    ? readSegments(folder)
    : new Map([...paths.keys()].map((recording) => [recording, { recording }]));
  const unheard = [...speakers.keys()].find((id) => !utterances.has(id));
  if (unheard !== undefined) throw new InputError(`the utterance ${unheard} has a speaker but no audio`);

  const entries = [...utterances].map(([id, { recording, segment }]): Entry => {
    const [path, speaker] = [paths.get(recording), speakers.get(id)];
    if (path === undefined) throw new InputError(`the recording ${recording} is not in wav.scp`);
    if (speaker === undefined) throw new InputError(`the utterance ${id} has no speaker`);
    const refusal = path.endsWith("|")
      ? `${recording} in wav.scp is a shell command, which is never run; put the audio file's path there`
      : undefined;
    return { id, path, speaker, recording, segment, refusal };
  });
  return { layout: "kaldi", files: filesFrom(entries, folder) };
}
