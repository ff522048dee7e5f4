/** Reading and writing whole files, with errors that name the file. */
import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { getSystemErrorMap } from "node:util";
import { InputError, messageOf } from "./errors.js";

const PARTIAL = ".partial";

/** "no such file or directory", without Node's code, call and path around it. */
export function systemReason(error: unknown): string {
  const errno = error instanceof Error && "errno" in error ? Number(error.errno) : 0;
  return getSystemErrorMap().get(errno)?.[1] ?? messageOf(error);
}

export function readInput(path: string): Buffer {
  try {
    return readFileSync(path);
  } catch (error) {
    throw new InputError(`cannot read ${path}: ${systemReason(error)}`);
  }
}

export function makeFolder(path: string): void {
  try {
    mkdirSync(path, { recursive: true });
  } catch (error) {
    throw new InputError(`cannot write ${path}: ${systemReason(error)}`);
  }
}

export interface WriteOptions {
  /** Whether to wait for the disk. Files that can be made again need not. */
  flush?: boolean;
  /** If false, a file that is already there stays. */
  replace?: boolean;
}

/** Readers see the old file or the whole new one. */
export function writeAtomically(
  path: string,
  content: string | Uint8Array,
  { flush = true, replace = true }: WriteOptions = {},
): void {
  const partial = join(dirname(path), `.${randomUUID()}${PARTIAL}`);
  try {
    mkdirSync(dirname(path), { recursive: true });
    try {
      writeFileSync(partial, content, { flush });
      if (replace || !existsSync(path)) renameSync(partial, path);
    } finally {
      rmSync(partial, { force: true });
    }
  } catch (error) {
    throw new InputError(`cannot write ${path}: ${systemReason(error)}`);
  }
}

/** Whether this is what a killed `writeAtomically` leaves behind. */
export function isPartialWrite(path: string): boolean {
  return basename(path).startsWith(".") && path.endsWith(PARTIAL);
}

/** Whether two paths lead to one existing file, through any links. */
export function isSameFile(first: string, second: string): boolean {
  const [a, b] = [first, second].map((path) => statSync(path, { bigint: true, throwIfNoEntry: false }));
  return a !== undefined && b !== undefined && a.dev === b.dev && a.ino === b.ino;
}

/** Whether `path`, which need not exist yet, is `folder` or lies below it. */
export function isInside(path: string, folder: string): boolean {
  const full = resolve(path);
  return isSameFile(full, folder) || (dirname(full) !== full && isInside(dirname(full), folder));
}
