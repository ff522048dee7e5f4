/** Finds the audio files in a LibriSpeech tree, a VoxCeleb tree or a folder per speaker, and who speaks in each. */
import { type Dirent, readdirSync, realpathSync, statSync } from "node:fs";
import { extname, join, resolve } from "node:path";
import { AUDIO_EXTENSIONS } from "../audio/files.js";
import { InputError } from "../base/errors.js";
import { systemReason } from "../base/files.js";

/** Audio that we cannot decode is reported; other stray files are passed over. */
const OTHER_AUDIO = [".mp3", ".m4a", ".aac", ".ogg", ".opus", ".sph", ".aif", ".aiff", ".wma"];

const SUBSET_NAME = /^(train(ing)?|test(ing)?|dev|val(id(ation)?)?|eval)([-_]|$)/i;

export interface CorpusFile {
  /** Its path from the speaker's folder on, so it is the same wherever the corpus lies. */
  id: string;
  path: string;
  speaker: string;
  /** The chapter, video or subfolder; the file itself where there is none. */
  recording: string;
}

export interface Listing {
  layout: "librispeech" | "voxceleb" | "folders";
  files: CorpusFile[];
  unsupported: string[];
}

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch (error) {
    throw new InputError(`cannot read the corpus folder ${folder}: ${systemReason(error)}`);
  }
}

/** Follows links, except back into a folder that it is already inside. */
function* walk(folder: string, names: string[], ancestors: string[]): Generator<string[]> {
  const entries = entriesOf(folder);
  const real = realpathSync(folder);
  if (ancestors.includes(real)) return;
  for (const entry of entries) {
    if (entry.name.startsWith(".")) continue;
    const path = join(folder, entry.name);
    const target = entry.isSymbolicLink() ? statSync(path, { throwIfNoEntry: false }) : entry;
    if (target?.isDirectory()) yield* walk(path, [...names, entry.name], [...ancestors, real]);
    else yield [...names, entry.name];
  }
}

function isLibriSpeech(names: string[]): boolean {
  const [speaker, chapter, file] = names.slice(-3);
  return file !== undefined && /^\d+-\d+-\d+\./.test(file) && file.startsWith(`${speaker}-${chapter}-`);
}

const isVoxCeleb = (names: string[]): boolean => /^id\d{5}$/.test(names.at(-3) ?? "");

/** Drops the leading folders that all files share, keeping at least a speaker's folder. */
function belowSharedFolders(paths: string[][]): string[][] {
  let depth = 0;
  while (paths.every((names) => names.length > depth + 2 && names[depth] === paths[0][depth])) depth++;
  return paths.map((names) => names.slice(depth));
}

export function listFolders(source: string): Listing {
  const root = resolve(source);
  const all = [...walk(root, [], [])];
  const withExtension = (extensions: string[]): string[][] =>
    all.filter((names) => extensions.includes(extname(names[names.length - 1]).toLowerCase()));
  const audio = withExtension(AUDIO_EXTENSIONS);
  const unsupported = withExtension(OTHER_AUDIO).map((names) => names.join("/"));
  if (audio.length === 0) {
    const others = unsupported.length > 0 ? `, only other formats such as ${unsupported[0]}` : "";
    throw new InputError(`${source} holds no WAV or FLAC files${others}`);
  }

  // The folders above `root` count too, so that one speaker's chapters are never taken for speakers.
  const rootNames = root.split(/[\\/]/);
  const full = audio.map((names) => [...rootNames, ...names]);
  const layout = full.every(isLibriSpeech) ? "librispeech" : full.every(isVoxCeleb) ? "voxceleb" : "folders";
  if (layout === "folders") {
    const loose = audio.find((names) => names.length === 1);
    if (loose)
      throw new InputError(
        `${join(source, loose[0])} is not in a speaker's folder; expected ${join(source, "SPEAKER", loose[0])}`,
      );
    const isNested = (names: string[]): boolean => isLibriSpeech(names) || isVoxCeleb(names);
    const odd = audio.find((names) => !isNested(names));
    if (odd && audio.some((names) => names.length > 3 && isNested(names))) {
      throw new InputError(`${join(source, ...odd)} does not fit the LibriSpeech or VoxCeleb tree around it`);
    }
  }

  const fromSpeaker = layout === "folders" ? belowSharedFolders(audio) : full.map((names) => names.slice(-3));
  const subset = fromSpeaker.find((names) => names.length > 2 && SUBSET_NAME.test(names[0]));
  if (layout === "folders" && subset) {
    throw new InputError(
      `the folders in ${source}, such as ${subset[0]}, look like subsets rather than speakers; name one of them`,
    );
  }
  const files = fromSpeaker.map((names, i) => ({
    id: names.join("/"),
    path: join(root, ...audio[i]),
    speaker: names[0],
    recording: names.slice(0, 2).join("/"),
  }));
  files.sort((a, b) => (a.id < b.id ? -1 : Number(a.id > b.id)));
  const twin = files.findIndex((file, i) => file.id === files[i + 1]?.id);
  if (twin >= 0) throw new InputError(`one utterance is there twice: ${files[twin].path} and ${files[twin + 1].path}`);
  return { layout, files, unsupported };
}

/** In the order in which they first appear. */
export function speakersOf(files: readonly CorpusFile[]): string[] {
  return [...new Set(files.map(({ speaker }) => speaker))];
}
