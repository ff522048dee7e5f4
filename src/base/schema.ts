/** Checks plain data against its schema, and keeps it in versioned JSON files. */
import type { z } from "zod";
import { InputError, messageOf } from "./errors.js";
import { readInput, type WriteOptions, writeAtomically } from "./files.js";

/** The version of every stored JSON file. Raising it needs a migration in `readStored`. */
export const FORMAT_VERSION = 1;

export function parseWith<Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> {
  const result = schema.safeParse(value, { reportInput: true });
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  const place = issue.path.join(".");
  if (place && issue.input === undefined) throw new InputError(`${place} is required`);
  const found = typeof issue.input === "object" ? "" : ` (found ${JSON.stringify(issue.input)})`;
  throw new InputError(`${place && `${place}: `}${issue.message.replace(/^[\w ]+: /, "")}${found}`);
}

export function writeStored(path: string, value: object, options?: WriteOptions): void {
  writeAtomically(path, `${JSON.stringify({ formatVersion: FORMAT_VERSION, ...value }, null, 2)}\n`, options);
}

export function readStored<Schema extends z.ZodType>(path: string, schema: Schema): z.output<Schema> {
  const text = new TextDecoder().decode(readInput(path));
  try {
    const { formatVersion, ...value } = JSON.parse(text);
    if (formatVersion !== FORMAT_VERSION) {
      throw new Error(`its format version is ${formatVersion}, and this paddingback reads version ${FORMAT_VERSION}`);
    }
    return parseWith(schema, value);
  } catch (error) {
    throw new InputError(`cannot use ${path}: ${messageOf(error)}`);
  }
}
