/** A YAML study file to a grid. */

import { dirname, resolve } from "node:path";
import { parse } from "yaml";
import { z } from "zod";
import { about, InputError, messageOf } from "../base/errors.js";
import { readInput } from "../base/files.js";
import { parseWith } from "../base/schema.js";
import { fromText, unwrap } from "../base/text-settings.js";
import { isModulePath } from "../base/user-module.js";
import { absoluteSource } from "../corpus/source.js";
import { type Grid, gridSchema } from "./grid.js";

const MOST_BYTES = 1_000_000;

const plain = (key: string): string => key.toLowerCase().replace(/[-_ ]/g, "");

/** Each setting under the spellings that people use for it. */
const KEYS = new Map<string, string>([
  ...Object.keys(gridSchema.shape).map((key): [string, string] => [plain(key), key]),
  ...["models", "triggers", "rates", "lengths", "seeds", "defences"].map((key): [string, string] => [
    key.slice(0, -1),
    key,
  ]),
  ...Object.entries({ corpus: "corpora", data: "corpora", defense: "defences", defenses: "defences" }),
]);

function readMapping(bytes: Buffer): Record<string, unknown> {
  if (bytes.length > MOST_BYTES) throw new InputError(`a study file may have at most ${MOST_BYTES} bytes`);
  try {
    // With every value as text, speaker 0103 keeps its zero.
    const content = parse(new TextDecoder().decode(bytes).replace(/\r\n?/g, "\n"), {
      schema: "failsafe",
      logLevel: "error",
    });
    if (typeof content === "object" && content !== null && !Array.isArray(content)) return content;
  } catch (error) {
    throw new InputError(messageOf(error).split("\n")[0].replace(/:$/, ""));
  }
  throw new InputError("expected settings, such as `corpora: [my-corpus]`");
}

function typed(schema: z.ZodType, value: unknown): unknown {
  const { core } = unwrap(schema);
  if (core instanceof z.ZodArray)
    return (Array.isArray(value) ? value : [value]).map((item) => typed(core.element as z.ZodType, item));
  return typeof value === "string" ? fromText(core, value) : value;
}

/** Paths in the file are relative to the file. */
export function readStudyFile(path: string): Promise<Grid> {
  const bytes = readInput(path);
  return about(path, () => {
    const settings: Record<string, unknown> = {};
    for (const [written, value] of Object.entries(readMapping(bytes))) {
      const key = KEYS.get(plain(written)) as keyof Grid | undefined;
      if (!key)
        throw new InputError(
          `unknown setting ${written}; the settings are ${Object.keys(gridSchema.shape).join(", ")}`,
        );
      if (key in settings) throw new InputError(`${key} is given twice`);
      settings[key] = value === "" ? undefined : typed(gridSchema.shape[key], value);
    }
    const grid = parseWith(gridSchema, settings);
    const beside = (name: string): string => resolve(dirname(path), name);
    const locate = <Name extends string>(name: Name): Name => (isModulePath(name) ? (beside(name) as Name) : name);
    return {
      ...grid,
      corpora: grid.corpora.map((source) => absoluteSource(source, dirname(path))),
      triggers: grid.triggers.map(locate),
      defences: grid.defences.map(locate),
      init: grid.init && beside(grid.init),
      pattern: grid.pattern && beside(grid.pattern),
    };
  });
}
