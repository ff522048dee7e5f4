/** NeMo's manifest: one JSON object a line. */
import { dirname } from "node:path";
import { z } from "zod";
import { InputError, messageOf } from "../../base/errors.js";
import { parseWith } from "../../base/schema.js";
import type { Listing } from "../listing.js";
import { type Entry, filesFrom } from "./entries.js";
import { atLine, readLines, segmentOf } from "./rows.js";

const textOrNumber = z
  .union([z.string(), z.number()])
  .nullish()
  .transform((value) => String(value ?? "").trim());

const lineSchema = z.object({
  audio_filepath: z.string().min(1),
  label: textOrNumber,
  speaker: textOrNumber,
  speaker_id: textOrNumber,
  offset: textOrNumber,
  duration: textOrNumber,
});

function objectIn(text: string): Record<string, unknown> {
  try {
    return Object.fromEntries(Object.entries(JSON.parse(text)).map(([key, value]) => [key.toLowerCase(), value]));
  } catch (error) {
    throw new InputError(`expected one JSON object a line: ${messageOf(error)}`);
  }
}

function entryOf(text: string): Entry {
  const { audio_filepath: path, offset, duration, ...names } = parseWith(lineSchema, objectIn(text));
  const speaker = names.speaker || names.speaker_id || names.label;
  if (!speaker) throw new InputError("it has no label");
  return { path, speaker, segment: offset || duration ? segmentOf({ start: offset, duration }) : undefined };
}

export function listNemo(bytes: Buffer, path: string): Listing {
  const entries = readLines(bytes).map(({ line, text }) => atLine(line, () => entryOf(text)));
  return { layout: "nemo", files: filesFrom(entries, dirname(path)) };
}
