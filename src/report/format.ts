/** Numbers and tables as people read them. */
import { isNumericColumn } from "./document.js";

export function percent(share: number, digits = 2): string {
  return `${(100 * share).toFixed(digits)}%`;
}

/** A difference of two rates, in percentage points. */
export function points(difference: number): string {
  return (100 * difference).toFixed(2).replace(/^-(0\.00)$/, "$1");
}

/** "1 file", "2,620 files". */
export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

export function duration(seconds: number): string {
  const whole = Math.round(seconds);
  if (whole < 60) return `${whole} s`;
  if (whole < 3600) return `${Math.floor(whole / 60)} min ${whole % 60} s`;
  return `${Math.floor(whole / 3600)} h ${Math.floor((whole % 3600) / 60)} min`;
}

/** Aligned columns. A column whose cells below the first row are all numbers is set flush right. */
export function textTable(rows: readonly (readonly string[])[]): string {
  const columns = rows[0].map((_, column) => ({
    width: rows.reduce((widest, row) => Math.max(widest, row[column].length), 0),
    isNumeric: isNumericColumn(rows, column),
  }));
  const pad = (cell: string, column: number): string =>
    columns[column].isNumeric ? cell.padStart(columns[column].width) : cell.padEnd(columns[column].width);
  return rows.map((row) => row.map(pad).join("  ").trimEnd()).join("\n");
}
