/** How `study` and `reproduce` end. */
import { InputError } from "../base/errors.js";
import { type Block, table } from "../report/document.js";
import { counted, duration } from "../report/format.js";
import { terminalText } from "../report/terminal.js";
import type { Study } from "../study/conduct.js";
import { resultsTable } from "../study/sections.js";

export function describeStudy({ rows, verdicts, table1, report, estimatedSeconds = 0 }: Study): string {
  if (!rows) return `About ${duration(estimatedSeconds)}. Nothing was run.`;
  const blocks: Block[] =
    verdicts && table1
      ? [table("table-1", "Table 1, in percent.", table1), { kind: "verdicts", verdicts }]
      : [resultsTable(rows)];
  return `${terminalText(blocks)}\n\nReport: ${report}`;
}

/** Called once the finished cells have been printed. */
export function failIfAnyCellDid({ failures }: Study): void {
  if (failures.length > 0)
    throw new InputError(
      `${counted(failures.length, "cell")} failed, first ${failures[0].cell}: ${failures[0].reason}`,
    );
}
