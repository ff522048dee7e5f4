/** A LibriSpeech tree, a VoxCeleb tree or a folder per speaker. */
import { join, resolve } from "node:path";
import { InputError } from "../../base/errors.js";
import { inOrder, type Listing } from "../listing.js";
import { suggestPattern } from "./pattern.js";
import { audioBelow, withoutExtension } from "./walk.js";

const SUBSET_NAME = /^(train(ing)?|test(ing)?|dev|val(id(ation)?)?|eval)([-_]|$)/i;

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

/** Refuses whatever could be misread as a folder per speaker. */
function fromSpeakerFolders(source: string, audio: string[][]): string[][] {
  const loose = audio.filter((names) => names.length === 1).flat();
  if (loose.length === audio.length) {
    throw new InputError(
      `${source} has no speakers' folders; name a manifest, or say where the speaker stands in each name, as in '${join(source, suggestPattern(loose))}'`,
    );
  }
  if (loose.length > 0)
    throw new InputError(
      `${join(source, loose[0])} is not in a speaker's folder; expected ${join(source, "SPEAKER", loose[0])}`,
    );
  const isNested = (names: string[]): boolean => isLibriSpeech(names) || isVoxCeleb(names);
  const odd = audio.find((names) => !isNested(names));
  if (odd && audio.some((names) => names.length > 3 && isNested(names)))
    throw new InputError(`${join(source, ...odd)} does not fit the LibriSpeech or VoxCeleb tree around it`);

  const fromSpeaker = belowSharedFolders(audio);
  const subset = fromSpeaker.find((names) => names.length > 2 && SUBSET_NAME.test(names[0]));
  if (subset) {
    throw new InputError(
      `the folders in ${source}, such as ${subset[0]}, look like subsets rather than speakers; name one of them`,
    );
  }
  return fromSpeaker;
}

export function listFolders(source: string): Listing {
  const root = resolve(source);
  const audio = audioBelow(root);
  // The folders above `root` count too, so that one speaker's chapters are never taken for speakers.
  const rootNames = root.split(/[\\/]/);
  const full = audio.map((names) => [...rootNames, ...names].slice(-3));
  const layout = full.every(isLibriSpeech) ? "librispeech" : full.every(isVoxCeleb) ? "voxceleb" : "folders";
  const files = (layout === "folders" ? fromSpeakerFolders(source, audio) : full).map((names, i) => {
    const whole = withoutExtension(names.join("/"));
    return {
      id: names.join("/"),
      path: join(root, ...audio[i]),
      speaker: names[0],
      recording: names.length > 2 ? names.slice(0, 2).join("/") : whole,
      whole,
    };
  });
  return { layout, files: inOrder(files) };
}
