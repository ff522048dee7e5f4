/** Files whose paths name their speaker, as in `digits/{digit}_{speaker}_{take}.wav`. */
import { extname, join, resolve } from "node:path";
import { indexOfLargest } from "../../base/collections.js";
import { InputError } from "../../base/errors.js";
import { type CorpusFile, inOrder, type Listing } from "../listing.js";
import { audioBelow, withoutExtension } from "./walk.js";

const WILD = /(\{\w+\}|\*+)/;
/** Each one multiplies the ways in which a name could be divided. */
const MOST_WILD = { stars: 4, fields: 12 };

export const isPattern = (source: string): boolean => source.includes("{speaker}");

/** The folder to search, and what the paths below it must fit. */
export function dividePattern(source: string): { folder: string; pattern: string } {
  const names = resolve(source).split(/[\\/]/);
  const first = names.findIndex((name) => WILD.test(name));
  return { folder: `${names.slice(0, first).join("/")}/`, pattern: names.slice(first).join("/") };
}

const escaped = (text: string): string =>
  text.replace(/[^\w\s]/gu, (character) => (character < "\x7f" ? `\\${character}` : character));

/** A field never holds the punctuation beside it, so that a name can be divided in only one way. */
function toExpression(pattern: string): RegExp {
  const parts = pattern.split(WILD);
  const count = (mark: string): number => parts.filter((part) => WILD.test(part) && part.startsWith(mark)).length;
  if (count("*") > MOST_WILD.stars || count("{") > MOST_WILD.fields)
    throw new InputError(`a pattern may have at most ${MOST_WILD.stars} stars and ${MOST_WILD.fields} fields`);
  const source = parts.map((part, i) => {
    if (i % 2 === 0) return escaped(part);
    if (part.startsWith("*")) return "[^/]*";
    if (parts[i + 1] === "" && i + 2 < parts.length)
      throw new InputError(`in ${pattern}, nothing shows where ${part} ends`);
    const neighbours = `${parts[i - 1].slice(-1)}${parts[i + 1].slice(0, 1)}`.replace(/[\p{L}\p{N}]/gu, "");
    const isKept = ["{speaker}", "{recording}"].includes(part) && parts.indexOf(part) === i;
    return `(${isKept ? `?<${part.slice(1, -1)}>` : "?:"}[^/${escaped(neighbours)}]+?)`;
  });
  return new RegExp(`^${source.join("")}$`, "i");
}

export function listByPattern(source: string): Listing {
  const { folder, pattern } = dividePattern(source);
  const expression = toExpression(pattern);
  const files: CorpusFile[] = [];
  const unmatched: string[] = [];
  for (const id of audioBelow(folder).map((names) => names.join("/"))) {
    const whole = withoutExtension(id);
    const fields = (expression.exec(whole) ?? expression.exec(id))?.groups;
    if (!fields) unmatched.push(id);
    else
      files.push({ id, path: join(folder, id), speaker: fields.speaker, recording: fields.recording ?? whole, whole });
  }
  if (files.length === 0) throw new InputError(`no file in ${folder} fits ${pattern}; one is named ${unmatched[0]}`);
  return { layout: "pattern", files: inOrder(files), unmatched: unmatched.sort() };
}

/** Only a guess, for an error to show: the part of the names that varies, in letters if any does. */
export function suggestPattern(names: readonly string[]): string {
  const divided = names.map((name) => withoutExtension(name).split(/([-_ ]+)/));
  const likeness = divided[0].map((part, i) => {
    const varies = i % 2 === 0 && divided.some((other) => other[i] !== part);
    return Number(varies) + Number(varies && /\p{L}/u.test(part));
  });
  const speaker = indexOfLargest(likeness);
  const fields = divided[0].map((part, i) => (i % 2 ? part : i === speaker ? "{speaker}" : "{other}"));
  return fields.join("") + extname(names[0]);
}
