/** What every command does around its library call: progress, Ctrl-C and printing. */
import { InputError } from "../base/errors.js";
import type { Hooks } from "../base/progress.js";
import { ProgressDisplay } from "./progress.js";

/** File and speaker names can hold escape sequences, which a terminal would obey. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n]/gu, "\uFFFD");
}

export async function perform<Options, Result>(
  { json, ...options }: Options & { json?: boolean },
  work: (options: Options, hooks: Hooks) => Promise<Result>,
  describe: (result: Result) => string,
  afterPrinting?: (result: Result) => void,
): Promise<void> {
  const display = new ProgressDisplay(process.stderr);
  const stop = new AbortController();
  // Only the first signal is caught, so a second one ends the process at once.
  for (const signal of ["SIGINT", "SIGTERM"]) {
    process.once(signal, () => stop.abort(new InputError("interrupted; repeat the command to resume")));
  }
  try {
    const result = await work(options as Options, {
      signal: stop.signal,
      onProgress: (progress) => display.show(progress),
      onNote: (note) => display.note(printable(note)),
    });
    process.stdout.write(`${json ? JSON.stringify(result, null, 2) : printable(describe(result))}\n`);
    afterPrinting?.(result);
  } finally {
    display.clear();
  }
}

export function examples(...lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  paddingback ${line}`).join("\n")}`;
}
