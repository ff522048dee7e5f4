/** A report's tables and verdicts, for a terminal. */
import type { Block } from "./document.js";
import { textTable } from "./format.js";

function blockText(block: Block): string[] {
  if (block.kind === "table") return [`${block.caption}\n\n${textTable(block.rows)}`];
  if (block.kind !== "verdicts") return [];
  return [
    block.verdicts
      .map(({ claim, status, evidence }) => `${status.padEnd(13)}${claim}\n${"".padEnd(13)}${evidence}`)
      .join("\n"),
  ];
}

export function terminalText(blocks: readonly Block[]): string {
  return `\n${blocks.flatMap(blockText).join("\n\n")}`;
}
