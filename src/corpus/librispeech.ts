/** `librispeech:SUBSET`: the corpus from OpenSLR, downloaded once. */
import { join } from "node:path";
import { InputError } from "../base/errors.js";
import { makeFolder } from "../base/files.js";
import type { Hooks } from "../base/progress.js";
import { cacheFolder } from "./cache.js";
import { download } from "./download.js";

const PREFIX = /^librispeech:/i;
const HOME = "https://www.openslr.org/resources/12";

const MD5 = new Map([
  ["dev-clean", "42e2234ba48799c1f50f24a7926300a1"],
  ["dev-other", "c8d0bcc9cca99d4f8b62fcc847357931"],
  ["test-clean", "32fa31d27d2e1cad72775fee3f4849a9"],
  ["test-other", "fb5a50374b501bb3bac4815ee91d3135"],
  ["train-clean-100", "2a93770f6d5c6c964bc36631d331a522"],
  ["train-clean-360", "c0e676e450a7ff2f54aeade5171606fa"],
  ["train-other-500", "d1a0fd59409feb2c614ce4d30c387708"],
]);

export const isDownload = (source: string): boolean => PREFIX.test(source);

const subsetOf = (source: string): string => source.replace(PREFIX, "").toLowerCase();

export const downloadFolder = (source: string): string => join(cacheFolder("downloads"), subsetOf(source));

/** Gives its folder. */
export async function fetchLibriSpeech(source: string, hooks?: Hooks): Promise<string> {
  const subset = subsetOf(source);
  const md5 = MD5.get(subset);
  if (!md5) throw new InputError(`LibriSpeech has no subset ${subset}; choose from ${[...MD5.keys()].join(", ")}`);
  const home = (process.env.PADDINGBACK_LIBRISPEECH_URL || HOME).replace(/\/$/, "");
  makeFolder(cacheFolder("downloads"));
  await download({ url: `${home}/${subset}.tar.gz`, md5 }, downloadFolder(source), hooks);
  return downloadFolder(source);
}
