/** A manifest's text as rows, and its times as segments. */
import { parse } from "csv-parse/sync";
import { InputError, messageOf } from "../../base/errors.js";
import type { Segment } from "../listing.js";

/** A duration written as 3 or 3.1 is more likely exact than half a second out. */
const MOST_SLACK_SECONDS = 0.05;

export interface Row {
  line: number;
  cells: string[];
}

/** Blank rows are dropped. With `count`, only the first rows are read. */
export function readRows(bytes: Buffer, delimiter: string, { quoted = true, count = -1 } = {}): Row[] {
  const rows: Row[] = [];
  try {
    parse(bytes, {
      bom: true,
      delimiter,
      quote: quoted && '"',
      record_delimiter: ["\r\n", "\n", "\r"],
      relax_column_count: true,
      relax_quotes: true,
      skip_records_with_empty_values: true,
      ltrim: quoted,
      to: count,
      on_record(cells: string[], { lines }) {
        rows.push({ line: lines, cells: cells.map((cell) => cell.trim()) });
        return count > 0 ? cells : null;
      },
    });
  } catch (error) {
    throw new InputError(messageOf(error).split("\n")[0]);
  }
  return rows;
}

export function readLines(bytes: Buffer): { line: number; text: string }[] {
  return readRows(bytes, "\x1f", { quoted: false }).map(({ line, cells }) => ({ line, text: cells.join("\x1f") }));
}

/** Runs `read`, naming the line in any complaint. */
export function atLine<T>(line: number, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw error instanceof InputError ? new InputError(`line ${line}: ${error.message}`) : error;
  }
}

export type Times = Partial<Record<"start" | "end" | "duration", string>>;

/** Times as they are written. Kaldi's end of -1 means the file's. */
export function segmentOf({ start, end, duration }: Times, unit: Segment["unit"] = "seconds"): Segment {
  const numberIn = (written: string): number => {
    // A comma is a decimal mark in seconds. In a count of samples either mark could only group thousands.
    const form = unit === "seconds" ? /^(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?$/i : /^\d+([.,]0{1,2})?$/;
    if (written.length > 32 || !form.test(written))
      throw new InputError(`expected a number of ${unit}, found ${JSON.stringify(written)}`);
    return Number(written.replace(",", "."));
  };
  const first = numberIn(start || "0");
  const ending = end || duration;
  if (!ending || /^-1([.,]0*)?$/.test(ending)) return { unit, start: first, slack: 0 };
  const last = numberIn(ending) + (end ? 0 : first);
  if (!(last > first)) throw new InputError(`a segment that starts at ${first} cannot end at ${last}`);
  const decimals = /[.,](\d*)/.exec(ending)?.[1].length ?? 0;
  return {
    unit,
    start: first,
    end: last,
    slack: unit === "seconds" ? Math.min(MOST_SLACK_SECONDS, 10 ** -decimals) : 0,
  };
}
