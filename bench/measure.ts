/** Runs a program in a process of its own, and takes its time and peak memory. */
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { flagFor } from "../dist/cli/flag-names.js";

export const pathTo = (relative: string): string => fileURLToPath(new URL(relative, import.meta.url));

export const COMMAND = pathTo("../dist/cli/main.js");
export const SCRATCH = mkdtempSync(join(tmpdir(), "paddingback-bench-"));
process.on("exit", () => rmSync(SCRATCH, { recursive: true, force: true }));

/** An audit that finds a backdoor has finished too. */
const FINISHED = [0, 1];

export interface Measured {
  seconds: number;
  /** Of the largest Node process. */
  peakMemoryMiB: number;
  stdout: string;
}

export function measure(program: string, args: readonly string[], cache = join(SCRATCH, "cache")): Measured {
  const peaks = join(SCRATCH, "peaks");
  writeFileSync(peaks, "0");
  const env = {
    ...process.env,
    PADDINGBACK_CACHE: cache,
    PEAKS_FILE: peaks,
    NODE_OPTIONS: `--import ${new URL("note-peak.js", import.meta.url)}`,
  };
  const began = performance.now();
  const { status, stdout, stderr, error } = spawnSync(program, args, { env, encoding: "utf8", maxBuffer: 2 ** 28 });
  const seconds = (performance.now() - began) / 1000;
  if (!FINISHED.includes(status ?? -1) || !stdout) throw new Error(`${args.join(" ")} failed: ${error ?? stderr}`);
  const peakMemoryMiB = Math.round(Math.max(...readFileSync(peaks, "utf8").split(" ").map(Number)) / 1024);
  return { seconds, peakMemoryMiB, stdout };
}

/** `{ keepLength: true, seed: 2 }` as `--keep-length --seed 2`. */
export function flagsOf(options: object): string[] {
  return Object.entries(options).flatMap(([key, value]) => [
    flagFor(key),
    ...(value === true ? [] : [value].flat().map(String)),
  ]);
}
