/** Tables for spreadsheets and papers. Whatever a cell holds stays text. */
import { stringify } from "csv-stringify/sync";
import { isNumericColumn, type Table } from "./document.js";

const LATEX: Record<string, string> = {
  "\\": "\\textbackslash{}",
  "~": "\\textasciitilde{}",
  "^": "\\textasciicircum{}",
  "<": "\\textless{}",
  ">": "\\textgreater{}",
  "|": "\\textbar{}",
  "[": "{[}",
  "*": "{*}",
  "±": "$\\pm$",
  "−": "$-$",
  "–": "--",
  μ: "$\\mu$",
  "\n": " ",
};

/** A spreadsheet would run a cell that starts like a formula. A negative number is not one. */
function defuse(cell: string): string {
  return /^[=+\-@\t\r]/.test(cell) && !/^[-+][\d.]+%?$/.test(cell) ? `'${cell}` : cell;
}

export function csvOf(rows: readonly (readonly string[])[]): string {
  return stringify(rows.map((row) => row.map(defuse)));
}

/** The byte-order mark makes Excel read it as UTF-8. */
export function toCsv({ rows }: Table): string {
  return `\uFEFF${csvOf(rows.map((row) => row.map((cell) => (cell === "–" ? "" : cell))))}`;
}

function escapeLatex(content: string): string {
  return content.replace(/[&%$#_{}\\~^<>|[*±−–μ\n]/g, (character) => LATEX[character] ?? `\\${character}`);
}

/** Needs the booktabs package. */
export function toLatex({ caption, rows }: Table): string {
  const [header, ...body] = rows.map((row) => `${row.map(escapeLatex).join(" & ")} \\\\`);
  const alignment = rows[0].map((_, column) => (isNumericColumn(rows, column) ? "r" : "l")).join("");
  const tabular = [
    `\\begin{tabular}{${alignment}}`,
    "\\toprule",
    header,
    "\\midrule",
    ...body,
    "\\bottomrule",
    "\\end{tabular}",
  ];
  return ["\\begin{table}", "\\centering", `\\caption{${escapeLatex(caption)}}`, ...tabular, "\\end{table}", ""].join(
    "\n",
  );
}
