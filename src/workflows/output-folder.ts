/** Where a command may write: never among other files, and never inside the corpus. */
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { hasCode, InputError } from "../base/errors.js";
import { isInside, isPartialWrite, systemReason } from "../base/files.js";
import { placeOf } from "../corpus/source.js";

/** What a folder holds, leftovers of a killed write apart. Nothing if it does not exist. */
export function contentsOf(folder: string): string[] {
  try {
    return readdirSync(folder).filter((name) => !isPartialWrite(name) && name !== ".DS_Store");
  } catch (error) {
    if (hasCode(error, "ENOENT")) return [];
    throw new InputError(`cannot use ${folder} as an output folder: ${systemReason(error)}`);
  }
}

/** `marker` is the file, such as run.json, by which a command that may be repeated knows its own folder. */
export function refuseOccupied(out: string | undefined, marker?: string): void {
  if (out === undefined || contentsOf(out).length === 0 || (marker && existsSync(join(out, marker)))) return;
  const lacking = marker ? ` and holds no ${marker.replace(".json", "")}` : "";
  throw new InputError(`${out} is not empty${lacking}; choose another output folder`);
}

export function refuseInsideCorpus(output: string | undefined, data: string): void {
  if (output !== undefined && isInside(output, placeOf(data)))
    throw new InputError(`${output} is inside the corpus, which is never changed`);
}
