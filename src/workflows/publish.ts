/** Writes a report into a folder: report.html, and each table and figure on its own for papers. */
import { join } from "node:path";
import { writeAtomically } from "../base/files.js";
import { type Report, unfolded } from "../report/document.js";
import { toHtml } from "../report/html.js";
import { toCsv, toLatex } from "../report/table-formats.js";

/** Gives the HTML file's path. */
export function publish(folder: string, report: Report): string {
  const taken = new Set<string>();
  // Names can hold the user's text, so only letters and digits reach a path.
  const stemFor = (kind: string, name: string): string => {
    const plain = join(
      folder,
      kind,
      name
        .toLowerCase()
        .replace(/[^a-z\d]+/g, "-")
        .slice(0, 120),
    );
    let stem = plain;
    for (let copy = 2; taken.has(stem); copy++) stem = `${plain}-${copy}`;
    taken.add(stem);
    return stem;
  };
  const write = (path: string, content: string): void => writeAtomically(path, content, { flush: false });

  for (const block of unfolded(report.sections.flatMap(({ blocks }) => blocks))) {
    if (block.kind === "table") {
      const stem = stemFor("tables", block.name);
      write(`${stem}.csv`, toCsv(block));
      write(`${stem}.tex`, toLatex(block));
    }
    if (block.kind === "figures")
      for (const { name, svg } of block.figures) write(`${stemFor("figures", name)}.svg`, svg);
  }
  const path = join(folder, "report.html");
  writeAtomically(path, toHtml(report));
  return path;
}
