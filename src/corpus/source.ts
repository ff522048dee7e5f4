/** What `--data` names, in any of its forms, to a listing. */
import { existsSync, statSync } from "node:fs";
import { basename, dirname, extname, join, resolve } from "node:path";
import { AUDIO_EXTENSIONS } from "../audio/files.js";
import { about, InputError } from "../base/errors.js";
import { readInput } from "../base/files.js";
import type { Hooks } from "../base/progress.js";
import { listFolders } from "./layouts/folders.js";
import { KALDI_FILES, listKaldi } from "./layouts/kaldi.js";
import { listNemo } from "./layouts/nemo.js";
import { dividePattern, isPattern, listByPattern } from "./layouts/pattern.js";
import { listTable } from "./layouts/table.js";
import { listVoxCelebSplit } from "./layouts/voxceleb-split.js";
import { downloadFolder, fetchLibriSpeech, isDownload } from "./librispeech.js";
import type { Listing } from "./listing.js";

/** Common Voice's largest table has about 600 MB. */
const MOST_MANIFEST_BYTES = 2 ** 30;

/** A form that means the same from any working folder. */
export function absoluteSource(source: string, from = "."): string {
  return isDownload(source) ? source : resolve(from, source);
}

/** The file or folder that a source is read from. */
export function placeOf(source: string): string {
  if (isDownload(source)) return downloadFolder(source);
  return isPattern(source) ? dividePattern(source).folder : source;
}

export const isAvailable = (source: string): boolean => isDownload(source) || existsSync(placeOf(source));

/** A word for tables. */
export const nameOf = (source: string): string => basename(resolve(placeOf(source)));

function listManifest(path: string): Listing {
  const [name, extension] = [basename(path), extname(path).toLowerCase()];
  if (KALDI_FILES.includes(name)) return listKaldi(dirname(path));
  if (AUDIO_EXTENSIONS.includes(extension))
    throw new InputError("expected a folder or a manifest, found one audio file");
  if (statSync(path).size > MOST_MANIFEST_BYTES) throw new InputError("a manifest may have at most 1 GiB");
  const list = /^iden_split/i.test(name) ? listVoxCelebSplit : /^\.(nd)?jsonl?$/.test(extension) ? listNemo : listTable;
  return list(readInput(path), resolve(path));
}

export async function listSource(source: string, hooks?: Hooks): Promise<Listing> {
  if (isDownload(source)) return listFolders(await fetchLibriSpeech(source, hooks));
  if (isPattern(source)) return listByPattern(source);
  const manifest = [join(source, "wav.scp"), join(source, "validated.tsv"), source].find(
    (path) => existsSync(path) && statSync(path).isFile(),
  );
  if (!manifest) return listFolders(source);
  return about(KALDI_FILES.includes(basename(manifest)) ? dirname(manifest) : manifest, () => listManifest(manifest));
}
