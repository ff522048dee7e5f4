/** The audio files below a folder. */
import { type Dirent, readdirSync, realpathSync, statSync } from "node:fs";
import { extname, join } from "node:path";
import { AUDIO_EXTENSIONS } from "../../audio/files.js";
import { InputError } from "../../base/errors.js";
import { systemReason } from "../../base/files.js";

/** What archivers and storage appliances leave beside the files. */
const STRAY = /^(\.|__MACOSX$|@eaDir$)/;

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch (error) {
    throw new InputError(`cannot read the corpus folder ${folder}: ${systemReason(error)}`);
  }
}

/** A broken link counts as a file, so that it is reported with the damaged ones. */
function leadsToFolder(link: string): boolean {
  try {
    return statSync(link).isDirectory();
  } catch {
    return false;
  }
}

/** Follows links, except back into a folder that it is already inside. */
function* walk(folder: string, names: string[], ancestors: string[]): Generator<string[]> {
  const entries = entriesOf(folder);
  const real = realpathSync.native(folder);
  if (ancestors.includes(real)) return;
  for (const entry of entries) {
    if (STRAY.test(entry.name)) continue;
    const path = join(folder, entry.name);
    if (entry.isSymbolicLink() ? leadsToFolder(path) : entry.isDirectory())
      yield* walk(path, [...names, entry.name], [...ancestors, real]);
    else if (AUDIO_EXTENSIONS.includes(extname(entry.name).toLowerCase())) yield [...names, entry.name];
  }
}

/** Each file as the names that lead to it. */
export function audioBelow(folder: string): string[][] {
  const found = [...walk(folder, [], [])];
  if (found.length === 0) throw new InputError(`${folder} holds no audio files; for a manifest, name the file itself`);
  return found;
}

export const withoutExtension = (path: string): string => path.slice(0, path.length - extname(path).length);
