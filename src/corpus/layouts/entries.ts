/** What all manifests share once they are parsed: finding their files, and giving each entry an id. */
import { existsSync } from "node:fs";
import { dirname, resolve, sep } from "node:path";
import { groupBy, spread } from "../../base/collections.js";
import { InputError } from "../../base/errors.js";
import { type CorpusFile, inOrder, speakersOf } from "../listing.js";

const PATHS_TRIED = 50;
/** SpeechBrain's stand-in for the corpus's folder: `$data_root/` or `{data_root}/`. */
const PLACEHOLDER = /^(\$\w+|\$?\{\w+\})\//;

/** `path` is as the manifest has it. */
export type Entry = Pick<CorpusFile, "path" | "speaker"> & Partial<CorpusFile>;

/** Recipes write paths from where they run, which is often a few folders above the manifest. */
function baseOf(paths: readonly string[], folder: string): string {
  const bases = [".", "clips", "..", "../..", "../../.."].map((step) => resolve(folder, step));
  const tried = spread(paths, PATHS_TRIED);
  const base = [...bases, resolve()].find((base) => tried.some((path) => existsSync(resolve(base, path))));
  if (base) return base;
  throw new InputError(
    `its files, such as ${tried[0]}, are not in ${bases[0]}, the folders above it or the current one`,
  );
}

/** How many leading characters are folders that all the paths share. */
function sharedLength(paths: readonly string[]): number {
  let shared = paths[0];
  for (const path of paths)
    while (!path.startsWith(shared + sep) && shared !== dirname(shared)) shared = dirname(shared);
  return shared.endsWith(sep) ? shared.length : shared.length + 1;
}

function checkSpeakers(files: readonly CorpusFile[]): void {
  const speakers = speakersOf(files);
  const alike = [...groupBy(speakers, (speaker) => speaker.toLowerCase()).values()].find(({ length }) => length > 1);
  if (alike)
    throw new InputError(`the speakers ${alike.join(" and ")} differ only in letter case; spell them alike or apart`);
}

/** Relative paths are looked for from `folder`. */
export function filesFrom(entries: readonly Entry[], folder: string): CorpusFile[] {
  if (entries.length === 0) throw new InputError("it lists no files");
  const garbled = entries.flatMap(({ path, speaker }) => [path, speaker]).find((text) => /[\0\uFFFD]/.test(text));
  if (garbled) throw new InputError(`${garbled} is not UTF-8 text; save the file as UTF-8`);
  const written = entries.map(({ path }) => path.replaceAll("\\", "/").replace(PLACEHOLDER, ""));
  const openable = written.filter((_, i) => !entries[i].refusal);
  if (openable.length === 0) throw new InputError(entries[0].refusal);

  const base = baseOf(openable, folder);
  const paths = written.map((path) => resolve(base, path));
  const shared = sharedLength(paths.filter((_, i) => !entries[i].refusal));
  const files = entries.map((entry, i) => {
    const name = paths[i].slice(shared).replaceAll(sep, "/");
    const id = entry.id ?? (entry.segment?.start ? `${name}@${entry.segment.start}` : name);
    const whole = entry.whole ?? (entry.segment ? id : name);
    return {
      ...entry,
      id,
      whole,
      path: paths[i],
      speaker: entry.speaker.normalize(),
      recording: entry.recording ?? name,
    };
  });
  checkSpeakers(files);
  return inOrder(files);
}
