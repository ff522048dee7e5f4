/** The user's own trigger or defence. It is loaded only from a path given in a flag or a study file. */
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { z } from "zod";
import { digest } from "./digest.js";
import { InputError, messageOf } from "./errors.js";
import { readInput } from "./files.js";

export type ModulePath = `${string}.js` | `${string}.mjs`;

export function isModulePath(name: string): name is ModulePath {
  return /\.m?js$/.test(name);
}

/** One of `names`, or the path of a module. */
export function nameOrModuleSchema<Name extends string>(names: readonly Name[]) {
  return z.custom<Name | ModulePath>(
    (value) => typeof value === "string" && (names.includes(value as Name) || isModulePath(value)),
    {
      error: `expected one of ${names.join(", ")}, or a .js or .mjs module`,
    },
  );
}

export function hashOfModule(path: string): string {
  return digest(readInput(path));
}

export async function loadUserFunction(path: string): Promise<(...args: unknown[]) => unknown> {
  // The hash keeps Node from serving an earlier version from its cache.
  const url = `${pathToFileURL(resolve(path))}?${hashOfModule(path)}`;
  const loaded = await import(url).catch((error) => {
    throw new InputError(`cannot load ${path}: ${messageOf(error)}`);
  });
  if (typeof loaded.default !== "function") throw new InputError(`${path} must export a function as its default`);
  return loaded.default;
}
